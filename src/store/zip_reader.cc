// libzip finds the entries. They are inflated outside it, so that threads need not take turns.

#include <fmt/format.h>
#include <zip.h>

#include <mutex>

#include "base/text.h"
#include "store/archives.h"

namespace haul {
namespace {

/// libzip's handle on a content, and the lock that every use of it needs.
class Handle {
 public:
  explicit Handle(SharedContent content) : content_(std::move(content)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    zip_discard(zip_);
    zip_error_fini(&error_);
  }

  Result<> Open() {
    size_ = HAUL_TRY(content_->Measure());
    zip_source_t* source = zip_source_function_create(Serve, this, &error_);
    zip_ = zip_open_from_source(source, ZIP_RDONLY, &error_);
    if (zip_ != nullptr) return {};
    zip_source_free(source);
    return Failure(&error_);
  }

  [[nodiscard]] zip_t* zip() const { return zip_; }
  [[nodiscard]] std::int64_t size() const { return size_; }

  /// The store's error, if libzip failed because a read did.
  std::unexpected<Error> Failure(zip_error_t* error) const {
    return Fail(read_failure_.value_or(
        BadArchive(fmt::format("the file is cut off or damaged, or is not a zip archive: {}",
                               zip_error_strerror(error)))));
  }

  std::mutex mutex;

 private:
  static zip_int64_t Serve(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    Handle& handle = *static_cast<Handle*>(self);
    switch (command) {
      case ZIP_SOURCE_READ:
        return handle.Read({static_cast<char*>(data), size});
      case ZIP_SOURCE_SEEK:
        return handle.Seek(data, size);
      case ZIP_SOURCE_TELL:
        return handle.position_;
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = static_cast<zip_uint64_t>(handle.size_);
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&handle.error_, data, size);
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      default:
        return 0;
    }
  }

  zip_int64_t Read(std::span<char> to) {
    const Result<std::size_t> count = content_->Read(position_, to);
    if (!count) {
      read_failure_ = count.error();
      zip_error_set(&error_, ZIP_ER_READ, 0);
      return -1;
    }
    position_ += static_cast<std::int64_t>(*count);
    return static_cast<zip_int64_t>(*count);
  }

  zip_int64_t Seek(void* arguments, zip_uint64_t size) {
    const zip_int64_t position =
        zip_source_seek_compute_offset(static_cast<zip_uint64_t>(position_),
                                       static_cast<zip_uint64_t>(size_), arguments, size, &error_);
    if (position < 0) return -1;
    position_ = position;
    return 0;
  }

  SharedContent content_;
  std::int64_t size_ = 0;
  std::int64_t position_ = 0;
  zip_error_t error_{};
  std::optional<Error> read_failure_;
  zip_t* zip_ = nullptr;
};

/// An entry's bytes as they are stored.
class RawEntry final : public ByteContent {
 public:
  RawEntry(std::shared_ptr<Handle> handle, const zip_stat_t& facts)
      : handle_(std::move(handle)),
        index_(facts.index),
        size_(static_cast<std::int64_t>(facts.comp_size)) {}

  [[nodiscard]] Result<std::size_t> Read(std::int64_t offset, std::span<char> to) const override {
    if (offset >= size_) return 0;
    const std::scoped_lock lock(handle_->mutex);
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
        zip_fopen_index(handle_->zip(), index_, ZIP_FL_COMPRESSED), zip_fclose);
    if (!file) return handle_->Failure(zip_get_error(handle_->zip()));
    const zip_int64_t count = zip_fseek(file.get(), offset, SEEK_SET) == 0
                                  ? zip_fread(file.get(), to.data(), to.size())
                                  : -1;
    if (count < 0) return handle_->Failure(zip_file_get_error(file.get()));
    return static_cast<std::size_t>(count);
  }

  [[nodiscard]] Extent extent() const override { return {.bytes = size_}; }

 private:
  std::shared_ptr<Handle> handle_;
  zip_uint64_t index_;
  std::int64_t size_;
};

/// Holds an entry to the size and checksum that the archive's directory declares.
class EntryDecoder final : public Decoder {
 public:
  EntryDecoder(Codec codec, Digest declared)
      : decoder_(NewDecompressor(codec)), declared_(declared) {}

  Result<> Decode(std::string_view& in, std::span<char>& out) override {
    const char* start = out.data();
    HAUL_TRY(decoder_->Decode(in, out));
    found_ += Digest::Of({start, out.data()});
    // A reader that knows the size stops there, perhaps before Finish().
    return found_.size < declared_.size ? Result<>() : Check();
  }

  Result<> Finish() override {
    return decoder_->Finish().and_then([&] { return Check(); });
  }

 private:
  [[nodiscard]] Result<> Check() const {
    if (found_ == declared_) return {};
    return Fail(BadArchive("the entry is damaged: its size or checksum is wrong"));
  }

  std::unique_ptr<Decoder> decoder_;
  Digest declared_;
  Digest found_;
};

Result<Codec> CodecOf(const zip_stat_t& facts) {
  if (facts.encryption_method != ZIP_EM_NONE) {
    return Fail(BadArchive(fmt::format("{} is protected by a password", Quote(facts.name)),
                           "Make the archive without one."));
  }
  switch (facts.comp_method) {
    case ZIP_CM_STORE:
      return Codec::kNone;
    case ZIP_CM_DEFLATE:
      return Codec::kDeflate;
    case ZIP_CM_BZIP2:
      return Codec::kBzip2;
    case ZIP_CM_ZSTD:
      return Codec::kZstd;
    default:
      return Fail(
          BadArchive(fmt::format("{} is compressed with method {}{}, which haul does not read",
                                 Quote(facts.name), facts.comp_method,
                                 facts.comp_method == ZIP_CM_DEFLATE64 ? " (Deflate64)" : ""),
                     "Make the archive with the Deflate method."));
  }
}

class Zip final : public Archive {
 public:
  explicit Zip(SharedContent content) : handle_(std::make_shared<Handle>(std::move(content))) {}

  Result<> List() {
    HAUL_TRY(handle_->Open());
    std::int64_t total = 0;
    zip_stat_t facts{};
    for (zip_uint64_t i = 0; zip_stat_index(handle_->zip(), i, 0, &facts) == 0; ++i) {
      const std::string name = facts.name;
      if (name.ends_with('/') || name.ends_with('\\')) continue;
      std::ignore = HAUL_TRY(CodecOf(facts));
      const auto size = static_cast<std::int64_t>(std::min<zip_uint64_t>(facts.size, 1ULL << 60));
      // Entries can share their bytes, so the limit on each one is not enough.
      HAUL_TRY(CheckExpansion(handle_->size(), total += size));
      members_.push_back({.name = name, .size = size});
      facts_.push_back(facts);
    }
    return {};
  }

  [[nodiscard]] const std::vector<Member>& members() const override { return members_; }

  [[nodiscard]] Result<SharedContent> Open(std::size_t member) const override {
    const zip_stat_t& facts = facts_[member];
    const Codec codec = HAUL_TRY(CodecOf(facts));
    const Digest declared = {.size = members_[member].size, .crc = facts.crc};
    return Decoded(
        std::make_shared<RawEntry>(handle_, facts),
        [codec, declared] { return std::make_unique<EntryDecoder>(codec, declared); },
        declared.size);
  }

 private:
  std::shared_ptr<Handle> handle_;
  std::vector<Member> members_;
  std::vector<zip_stat_t> facts_;
};

}  // namespace

Result<std::shared_ptr<const Archive>> OpenZip(SharedContent content) {
  auto zip = std::make_shared<Zip>(std::move(content));
  HAUL_TRY(zip->List());
  return zip;
}

}  // namespace haul
