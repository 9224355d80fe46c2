#include "store/local_store.h"

#include <fcntl.h>

#include "store/descriptor.h"
#include "store/local_staging.h"
#include "store/path.h"
#include "types/calendar.h"

namespace haul {
namespace {

namespace fs = std::filesystem;

class LocalInput final : public InputFile {
 public:
  LocalInput(Descriptor file, Entry entry) : file_(std::move(file)), entry_(std::move(entry)) {}

  [[nodiscard]] const Entry& entry() const override { return entry_; }

  [[nodiscard]] Result<> Read(std::int64_t offset, std::span<char> to) const override {
    while (!to.empty()) {
      const ssize_t got = pread(file_.number(), to.data(), to.size(), offset);
      if (got < 0) return SystemFailure("read", file_.path());
      if (got == 0) return Fail(ChangedWhileRead(file_.path()));
      offset += got;
      to = to.subspan(static_cast<std::size_t>(got));
    }
    return {};
  }

  void WillRead(std::int64_t offset, std::int64_t size) const override {
    // The system's own read-ahead serves small reads, but loses track when threads share a file.
    if (size > 1 << 20) posix_fadvise(file_.number(), offset, size, POSIX_FADV_WILLNEED);
  }

  [[nodiscard]] Result<> CheckUnchanged(const Entry& expected) const override {
    if (EntryOf(expected.path, HAUL_TRY(file_.Stat())) == expected) return {};
    return Fail(ChangedWhileRead(file_.path()));
  }

 private:
  Descriptor file_;
  Entry entry_;
};

bool LeadsBackUp(const fs::path& link) {
  std::error_code ignored;
  for (fs::path above = link; above.has_relative_path();) {
    above = above.parent_path();
    if (fs::equivalent(link, above, ignored)) return true;
  }
  return false;
}

class LocalStore final : public SharedStore {
 public:
  explicit LocalStore(fs::path root) : root_(std::move(root)) {}

  [[nodiscard]] std::string Describe(const std::string& path) const override {
    return path.empty() ? root_ : root_ / path;
  }

  Result<Entry> Stat(const std::string& path) override {
    struct stat status{};
    if (stat(Describe(path).c_str(), &status) == 0) return EntryOf(path, status);
    const int number = errno == ENOTDIR ? ENOENT : errno;
    return SystemFailure("find it", Describe(path), number);
  }

  Result<std::vector<Entry>> List(const std::string& folder) override {
    std::vector<Entry> entries;
    std::error_code error;
    for (fs::directory_iterator child(Describe(folder), error), end; !error && child != end;
         child.increment(error)) {
      const std::string name = child->path().filename();
      if (name == kStagingFolder) continue;
      // What cannot be inspected stays in the list: opening it then gives the reason.
      const std::string path = JoinPath(folder, name);
      const Entry entry = Stat(path).value_or(Entry{.path = path});
      std::error_code ignored;
      if (entry.is_folder && child->is_symlink(ignored) && LeadsBackUp(child->path())) continue;
      entries.push_back(entry);
    }
    if (error) return SystemFailure("list it", Describe(folder), error.value());
    return entries;
  }

  Result<std::shared_ptr<InputFile>> Open(const std::string& path) override {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    Descriptor file = HAUL_TRY(Descriptor::Open(Describe(path), O_RDONLY | O_NONBLOCK));
    const struct stat status = HAUL_TRY(file.Stat());
    if (!S_ISREG(status.st_mode)) {
      return SystemFailure("read it as a file", file.path(),
                           S_ISDIR(status.st_mode) ? EISDIR : ESPIPE);
    }
    return std::make_shared<LocalInput>(std::move(file), EntryOf(path, status));
  }

  Result<std::unique_ptr<Staging>> BeginStaging(const std::string& folder) override {
    return BeginLocalStaging(root_, folder);
  }

  Result<Hosting> HostStaging(const std::string& folder) override {
    return HostLocalStaging(root_, folder);
  }

  Result<std::unique_ptr<Staging>> JoinStaging(const std::string& place) override {
    return JoinLocalStaging(root_, place);
  }

  Result<> Delete(const std::string& path) override {
    const std::string file = Describe(path);
    if (unlink(file.c_str()) != 0) return SystemFailure("delete it", file);
    return {};
  }

  Result<bool> DeleteFolder(const std::string& path) override {
    const std::string folder = Describe(path);
    if (rmdir(folder.c_str()) == 0) return true;
    if (errno == ENOTEMPTY) return false;
    return SystemFailure("delete it", folder);
  }

  Details DetailsOf(const std::string& path) override {
    struct statx status{};
    statx(AT_FDCWD, Describe(path).c_str(), AT_SYMLINK_NOFOLLOW, STATX_TYPE | STATX_BTIME, &status);
    Details details{.is_link = S_ISLNK(status.stx_mode)};
    if ((status.stx_mask & STATX_BTIME) != 0) {
      details.created = status.stx_btime.tv_sec * kNanosPerSecond + status.stx_btime.tv_nsec;
    }
    return details;
  }

 private:
  fs::path root_;
};

}  // namespace

std::shared_ptr<Store> OpenLocalStore(fs::path root) {
  return std::make_shared<LocalStore>(std::move(root));
}

}  // namespace haul
