#include <algorithm>

#include "store/archives.h"
#include "store/zip_directory.h"
#include "types/calendar.h"

namespace haul {
namespace {

using U16 = std::uint16_t;
using U32 = std::uint32_t;

constexpr U16 kPlainVersion = 20;
constexpr U16 kZip64Version = 45;
constexpr U16 kUtf8AndSizesAfterData = 0x0808;
constexpr U16 kDeflateMethod = 8;
constexpr std::int64_t kSeeZip64 = 0xFFFFFFFF;

template <typename... Numbers>
std::string Fields(Numbers... numbers) {
  std::string bytes((sizeof(Numbers) + ...), '\0');
  char* to = bytes.data();
  ((to = Put(to, numbers)), ...);
  return bytes;
}

U32 Narrow(std::int64_t value) { return static_cast<U32>(std::min(value, kSeeZip64)); }

/// MS-DOS times start in 1980.
U32 DosTime(std::int64_t modified) {
  constexpr std::int64_t k1980 = 315'532'800;
  const ClockReading clock =
      ClockReading::Of({.seconds = std::max(modified / kNanosPerSecond, k1980)});
  return static_cast<U32>((clock.year - 1980) << 25 | clock.month << 21 | clock.day << 16 |
                          clock.hour << 11 | clock.minute << 5 | clock.second / 2);
}

class ZipWriter final : public ArchiveWriter {
 public:
  ZipWriter(std::unique_ptr<OutputFile> file, bool is_thorough)
      : file_(std::move(file)), is_thorough_(is_thorough) {}

  Result<> Begin(const Member& member, std::int64_t modified) override {
    HAUL_TRY(EndEntry());
    is_in_entry_ = true;
    return file_->Append(directory_.Begin(member.name, modified));
  }

  Result<> Append(std::string_view bytes) override {
    const Buffer piece = HAUL_TRY(CompressPiece(bytes, Codec::kDeflate, is_thorough_));
    digest_ += Digest::Of(bytes);
    piece_bytes_ += std::ssize(piece);
    return file_->Append(View(piece));
  }

  Result<Entry> Close() override {
    HAUL_TRY(EndEntry());
    HAUL_TRY(file_->Append(directory_.Finish()));
    return file_->Close();
  }

 private:
  Result<> EndEntry() {
    if (!std::exchange(is_in_entry_, false)) return {};
    return file_->Append(
        HAUL_TRY(directory_.End(std::exchange(digest_, {}), std::exchange(piece_bytes_, 0))));
  }

  std::unique_ptr<OutputFile> file_;
  bool is_thorough_;
  ZipDirectory directory_;
  bool is_in_entry_ = false;
  Digest digest_;
  std::int64_t piece_bytes_ = 0;
};

}  // namespace

std::string ZipDirectory::Begin(const std::string& name, std::int64_t modified) {
  name_ = name;
  common_ = Fields(kUtf8AndSizesAfterData, kDeflateMethod, DosTime(modified));
  const std::string header = "PK\3\4" + Fields(kPlainVersion) + common_ +
                             Fields(U32{}, U32{}, U32{}, static_cast<U16>(name.size()), U16{}) +
                             name;
  start_ = std::exchange(position_, position_ + std::ssize(header));
  return header;
}

Result<std::string> ZipDirectory::End(const Digest& plain, std::int64_t piece_bytes) {
  std::string trailer = HAUL_TRY(StreamFooter(Codec::kDeflate, plain));
  const std::int64_t stored = piece_bytes + std::ssize(trailer);
  const bool is_large = std::max(plain.size, stored) >= kSeeZip64;
  trailer += "PK\7\x08" + Fields(plain.crc) +
             (is_large ? Fields(stored, plain.size) : Fields(Narrow(stored), Narrow(plain.size)));
  position_ += piece_bytes + std::ssize(trailer);

  std::string zip64;
  for (const std::int64_t value : {plain.size, stored, start_}) {
    if (value >= kSeeZip64) zip64 += Fields(value);
  }
  if (!zip64.empty()) zip64.insert(0, Fields(U16{1}, static_cast<U16>(zip64.size())));
  const U16 version = zip64.empty() ? kPlainVersion : kZip64Version;
  directory_ +=
      "PK\1\2" + Fields(version, version) + common_ +
      Fields(plain.crc, Narrow(stored), Narrow(plain.size), static_cast<U16>(name_.size()),
             static_cast<U16>(zip64.size()), U16{}, U16{}, U16{}, U32{}, Narrow(start_)) +
      name_ + zip64;
  ++entries_;
  return trailer;
}

std::string ZipDirectory::Finish() const {
  const std::int64_t size = std::ssize(directory_);
  const auto entries = static_cast<U16>(std::min(entries_, 0xFFFFL));
  std::string end = directory_;
  if (entries == 0xFFFF || position_ + size >= kSeeZip64) {
    constexpr std::int64_t kRestOfRecord = 44;
    end += "PK\6\6" + Fields(kRestOfRecord, kZip64Version, kZip64Version, U32{}, U32{}, entries_,
                             entries_, size, position_);
    end += "PK\6\7" + Fields(U32{}, position_ + size, U32{1});
  }
  return end + "PK\5\6" +
         Fields(U16{}, U16{}, entries, entries, Narrow(size), Narrow(position_), U16{});
}

std::unique_ptr<ArchiveWriter> NewZipWriter(std::unique_ptr<OutputFile> file, bool is_thorough) {
  return std::make_unique<ZipWriter>(std::move(file), is_thorough);
}

}  // namespace haul
