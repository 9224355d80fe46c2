#include "format/excel/compound_file.h"

#include "base/text.h"
#include "format/excel/sheet.h"

namespace haul::excel {
namespace {

using Text = std::string_view;
using U32 = std::uint32_t;

constexpr std::size_t kHeaderSize = 512;
constexpr std::size_t kSectorShiftAt = 30;
constexpr std::size_t kDirectoryStartAt = 48;
constexpr std::size_t kSmallTableStartAt = 60;
constexpr std::size_t kMoreTableSectorsAt = 68;
constexpr std::size_t kTableSectorsAt = 76;
constexpr U32 kFirstMarker = 0xFFFFFFFA;  // From here on, numbers are no sectors.

constexpr std::size_t kEntrySize = 128;
constexpr std::size_t kEntryTypeAt = 66;
constexpr std::size_t kEntryLeftAt = 68;
constexpr std::size_t kEntryRightAt = 72;
constexpr std::size_t kEntryChildAt = 76;
constexpr std::size_t kEntryStartAt = 116;
constexpr std::size_t kEntrySizeAt = 120;
constexpr char kStreamType = 2;

/// Streams below this size lie in small sectors, inside the root's own stream.
constexpr std::size_t kSmallStream = 4096;
constexpr std::size_t kSmallSector = 64;

std::unexpected<Error> CutOff() {
  return Damaged("it is cut off, or its sectors are out of order");
}

Result<std::string> Chain(U32 sector, Text table, Text sectors, std::size_t sector_size) {
  std::string bytes;
  for (; sector < kFirstMarker; sector = Load<U32>(&table[sector * sizeof(U32)])) {
    const bool is_loop = bytes.size() >= sectors.size();
    if (sector >= table.size() / sizeof(U32) || sector * sector_size >= sectors.size() || is_loop) {
      return CutOff();
    }
    bytes += sectors.substr(sector * sector_size, sector_size);
  }
  return bytes;
}

bool IsNamed(Text entry, Text name) {
  for (std::size_t i = 0; i <= name.size(); ++i) {
    const char wanted = i < name.size() ? name[i] : '\0';
    if (ToLower(entry[2 * i]) != ToLower(wanted) || entry[2 * i + 1] != 0) return false;
  }
  return true;
}

/// Only among the root's children: an object embedded in a sheet can have a workbook of its own.
std::optional<Text> FindStream(Text directory, Text name) {
  const std::size_t entries = directory.size() / kEntrySize;
  std::vector<U32> pending = {Load<U32>(&directory[kEntryChildAt])};
  for (std::size_t visits = 0; !pending.empty() && visits < entries;) {
    const U32 index = pending.back();
    pending.pop_back();
    if (index >= entries) continue;
    const Text entry = directory.substr(index * kEntrySize, kEntrySize);
    if (entry[kEntryTypeAt] == kStreamType && IsNamed(entry, name)) return entry;
    pending.push_back(Load<U32>(&entry[kEntryLeftAt]));
    pending.push_back(Load<U32>(&entry[kEntryRightAt]));
    ++visits;
  }
  return std::nullopt;
}

}  // namespace

Result<CompoundFile> CompoundFile::Read(const ByteContent& content) {
  const auto size = static_cast<std::size_t>(HAUL_TRY(content.Measure()));
  if (size > kMaxHeldBytes) return Unreadable("the .xls file is larger than 1 GiB", "Split it.");
  CompoundFile file;
  file.bytes_.resize(size);
  std::ignore = HAUL_TRY(content.Read(0, file.bytes_));
  HAUL_TRY(file.ReadTables());
  return file;
}

Result<> CompoundFile::ReadTables() {
  if (bytes_.size() < kHeaderSize) return CutOff();
  sector_size_ = bytes_[kSectorShiftAt] == 12 ? 4096 : 512;
  const Text sectors = Text(bytes_).substr(std::min(sector_size_, bytes_.size()));
  const auto sector_at = [&](U32 sector) -> Result<Text> {
    if ((sector + 1UZ) * sector_size_ > sectors.size()) return CutOff();
    return sectors.substr(sector * sector_size_, sector_size_);
  };
  std::string list = bytes_.substr(kTableSectorsAt, kHeaderSize - kTableSectorsAt);
  for (auto next = Load<U32>(&bytes_[kMoreTableSectorsAt]);
       next < kFirstMarker && list.size() < sectors.size();) {
    const Text more = HAUL_TRY(sector_at(next));
    list += more.substr(0, sector_size_ - sizeof(U32));
    next = Load<U32>(more.end() - sizeof(U32));
  }
  for (std::size_t at = 0; at < list.size() && table_.size() < sectors.size(); at += sizeof(U32)) {
    const auto sector = Load<U32>(&list[at]);
    if (sector >= kFirstMarker) break;
    table_ += HAUL_TRY(sector_at(sector));
  }
  directory_ =
      HAUL_TRY(Chain(Load<U32>(&bytes_[kDirectoryStartAt]), table_, sectors, sector_size_));
  return directory_.size() < kEntrySize ? CutOff() : Result<>();
}

Result<std::optional<std::string>> CompoundFile::Stream(Text name) const {
  const std::optional<Text> entry = FindStream(directory_, name);
  if (!entry) return std::nullopt;
  const auto chain = [&](const char* start) {
    return Chain(Load<U32>(start), table_, Text(bytes_).substr(sector_size_), sector_size_);
  };
  const char* start = &(*entry)[kEntryStartAt];
  const std::size_t size = Load<U32>(&(*entry)[kEntrySizeAt]);
  std::string bytes;
  if (size < kSmallStream) {
    const std::string table = HAUL_TRY(chain(&bytes_[kSmallTableStartAt]));
    const std::string sectors = HAUL_TRY(chain(&directory_[kEntryStartAt]));
    bytes = HAUL_TRY(Chain(Load<U32>(start), table, sectors, kSmallSector));
  } else {
    bytes = HAUL_TRY(chain(start));
  }
  if (bytes.size() < size) return CutOff();
  bytes.resize(size);
  return bytes;
}

}  // namespace haul::excel
