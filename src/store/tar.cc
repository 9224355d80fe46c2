#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include "base/text.h"
#include "store/archives.h"
#include "types/calendar.h"

namespace haul {
namespace {

using Library = std::unique_ptr<archive, decltype(&archive_free)>;

std::string ReasonOf(const Library& library) {
  const char* reason = archive_error_string(library.get());
  return reason == nullptr ? "" : reason;
}

/// libarchive finds the entries, whose bytes are then read where they lie.
class Tar final : public Archive {
 public:
  explicit Tar(SharedContent content) : content_(std::move(content)) {}

  Result<> List() {
    size_ = HAUL_TRY(content_->Measure());
    const Library library(archive_read_new(), archive_free);
    archive_read_support_format_tar(library.get());
    int status = archive_read_open2(library.get(), this, nullptr, Read, Skip, nullptr);
    // A warning says that a name does not fit the C locale; its bytes are kept all the same.
    for (archive_entry* entry = nullptr; status == ARCHIVE_OK || status == ARCHIVE_WARN;) {
      if (entry != nullptr) HAUL_TRY(Add(entry, archive_filter_bytes(library.get(), 0)));
      status = archive_read_next_header(library.get(), &entry);
    }
    if (status == ARCHIVE_EOF) return {};
    return Fail(read_failure_.value_or(BadArchive(
        "the file is cut off or damaged, or is not a tar archive: " + ReasonOf(library))));
  }

  [[nodiscard]] const std::vector<Member>& members() const override { return members_; }

  [[nodiscard]] Result<SharedContent> Open(std::size_t member) const override {
    return PartOf(content_, offsets_[member], members_[member].size);
  }

 private:
  Result<> Add(archive_entry* entry, std::int64_t offset) {
    if (archive_entry_filetype(entry) == AE_IFDIR) return {};
    const char* path = archive_entry_pathname(entry);
    const std::string name = path == nullptr ? "" : path;
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr ||
        archive_entry_sparse_count(entry) > 0) {
      return Fail(BadArchive(fmt::format("{} is a link, a device or a sparse file", Quote(name)),
                             "Make the archive of plain files, as tar --dereference does."));
    }
    members_.push_back({.name = name, .size = archive_entry_size(entry)});
    offsets_.push_back(offset);
    return {};
  }

  static la_ssize_t Read(archive* /*library*/, void* self, const void** bytes) {
    Tar& tar = *static_cast<Tar*>(self);
    tar.block_.Clear();
    const Result<std::size_t> count = tar.content_->AppendTo(tar.block_, tar.position_, 16 << 10);
    if (!count) tar.read_failure_ = count.error();
    tar.position_ += std::ssize(tar.block_);
    *bytes = tar.block_.data();
    return count ? std::ssize(tar.block_) : -1;
  }

  static la_int64_t Skip(archive* /*library*/, void* self, la_int64_t size) {
    Tar& tar = *static_cast<Tar*>(self);
    size = std::min(size, tar.size_ - tar.position_);
    tar.position_ += size;
    return size;
  }

  SharedContent content_;
  std::vector<Member> members_;
  std::vector<std::int64_t> offsets_;

  // For the listing.
  std::int64_t size_ = 0;
  std::int64_t position_ = 0;
  Buffer block_;
  std::optional<Error> read_failure_;
};

class TarWriter final : public ArchiveWriter {
 public:
  explicit TarWriter(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {
    archive_write_set_format_gnutar(library_.get());  // It keeps the bytes of any name.
    archive_write_open(library_.get(), this, nullptr, Write, nullptr);
  }
  TarWriter(const TarWriter&) = delete;
  TarWriter& operator=(const TarWriter&) = delete;

  /// Or the library would pad an entry that was abandoned.
  ~TarWriter() override { written_ = Fail({}); }

  Result<> Begin(const Member& member, std::int64_t modified) override {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_copy_pathname(entry.get(), member.name.c_str());
    archive_entry_set_size(entry.get(), member.size);
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_mtime(entry.get(), modified / kNanosPerSecond, 0);
    return Check(archive_write_header(library_.get(), entry.get()) == ARCHIVE_OK);
  }

  Result<> Append(std::string_view bytes) override {
    return Check(archive_write_data(library_.get(), bytes.data(), bytes.size()) ==
                 std::ssize(bytes));
  }

  Result<Entry> Close() override {
    HAUL_TRY(Check(archive_write_close(library_.get()) == ARCHIVE_OK));
    return file_->Close();
  }

 private:
  static la_ssize_t Write(archive* /*library*/, void* self, const void* bytes, std::size_t size) {
    TarWriter& tar = *static_cast<TarWriter*>(self);
    if (tar.written_) tar.written_ = tar.file_->Append({static_cast<const char*>(bytes), size});
    return tar.written_ ? static_cast<la_ssize_t>(size) : -1;
  }

  [[nodiscard]] Result<> Check(bool has_succeeded) const {
    if (has_succeeded || !written_) return written_;
    return Fail(BadArchive("the tar archive cannot be written: " + ReasonOf(library_)));
  }

  std::unique_ptr<OutputFile> file_;
  Result<> written_;
  Library library_{archive_write_new(), archive_free};
};

}  // namespace

Result<std::shared_ptr<const Archive>> OpenTar(SharedContent content) {
  auto tar = std::make_shared<Tar>(std::move(content));
  HAUL_TRY(tar->List());
  return tar;
}

std::unique_ptr<ArchiveWriter> NewTarWriter(std::unique_ptr<OutputFile> file) {
  return std::make_unique<TarWriter>(std::move(file));
}

}  // namespace haul
