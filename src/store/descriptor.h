#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "store/store.h"

namespace haul {

/// "path: cannot <action>: <reason>", with the fault that `number` means.
std::unexpected<Error> SystemFailure(std::string_view action, const std::filesystem::path& path,
                                     int number = errno);

Entry EntryOf(std::string path, const struct stat& status);

/// An open POSIX file or folder, which closes with it.
class Descriptor {
 public:
  static Result<Descriptor> Open(const std::filesystem::path& path, int flags);

  Descriptor() = default;
  Descriptor(Descriptor&& other) noexcept { *this = std::move(other); }
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    std::swap(path_, other.path_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  [[nodiscard]] Result<struct stat> Stat() const;
  [[nodiscard]] Result<> Write(std::string_view bytes) const;
  [[nodiscard]] Result<> Sync() const;

  /// Reports the write errors that some file systems hold back until now.
  Result<> Close();

 private:
  int number_ = -1;
  std::filesystem::path path_;
};

}  // namespace haul
