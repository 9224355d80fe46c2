#include "store/descriptor.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <bit>
#include <system_error>

namespace haul {

std::unexpected<Error> SystemFailure(std::string_view action, const std::filesystem::path& path,
                                     int number) {
  Error error{
      .fault = Fault::kIo,
      .code = "UserErrorFailedFileOperation",
      .where = path.string(),
      .message = fmt::format("cannot {}: {}", action, std::generic_category().message(number))};
  if (number == EACCES || number == EPERM) error.fault = Fault::kDenied;
  if (number == ENOENT) {
    error.fault = Fault::kNotFound;
    error.code = "UserErrorFileNotFound";
  }
  return Fail(error);
}

Entry EntryOf(std::string path, const struct stat& status) {
  const bool is_folder = S_ISDIR(status.st_mode);
  return {.path = std::move(path),
          .size = is_folder ? 0 : status.st_size,
          .modified = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec,
          .identity = status.st_ino ^ std::rotl<std::uint64_t>(status.st_dev, 40),
          .is_folder = is_folder};
}

Result<Descriptor> Descriptor::Open(const std::filesystem::path& path, int flags) {
  Descriptor opened;
  opened.number_ = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (opened.number_ < 0) return SystemFailure("open it", path);
  opened.path_ = path;
  return opened;
}

Result<struct stat> Descriptor::Stat() const {
  struct stat status{};
  if (fstat(number_, &status) != 0) return SystemFailure("inspect it", path_);
  return status;
}

Result<> Descriptor::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(number_, bytes.data(), bytes.size());
    if (written < 0) return SystemFailure("write", path_);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return {};
}

Result<> Descriptor::Sync() const {
  if (fsync(number_) != 0) return SystemFailure("flush it", path_);
  return {};
}

Result<> Descriptor::Close() {
  if (close(std::exchange(number_, -1)) != 0) return SystemFailure("write", path_);
  return {};
}

}  // namespace haul
