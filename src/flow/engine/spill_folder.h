#pragma once

#include <filesystem>
#include <memory>

#include "base/error.h"
#include "store/descriptor.h"

namespace haul::flow {

/// A folder in `$TMPDIR` that only this user can enter, and that goes with this object.
class SpillFolder {
 public:
  /// Also removes those that killed processes have left.
  static Result<std::unique_ptr<SpillFolder>> Create();

  SpillFolder(std::filesystem::path path, Descriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}
  SpillFolder(const SpillFolder&) = delete;
  SpillFolder& operator=(const SpillFolder&) = delete;
  ~SpillFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

}  // namespace haul::flow
