#pragma once

#include <memory>
#include <string>

#include "copy/warehouse/claim.h"
#include "store/store.h"

namespace haul::warehouse {

/// The place of one load's file in the staging store. Unlike a Staging's files it must be visible,
/// for the pool to read it.
class StagingArea {
 public:
  /// `cleaner` is the same store, for use once the activity may have been cancelled.
  StagingArea(Store& store, Store& cleaner, std::string folder);

  /// First deletes what loads that were killed have left in the folder.
  Result<std::unique_ptr<OutputFile>> Create();
  Result<> Publish(const Entry& closed);

  /// Deletes the file. If that fails, a later load's Create() will.
  Result<> Clear();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  Store& store_;
  Store& cleaner_;
  const std::string folder_;
  const Claim claim_;
  const std::string path_;
  std::unique_ptr<Staging> staging_;
};

}  // namespace haul::warehouse
