#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "copy/definition.h"
#include "store/path.h"

namespace haul {

/// Text files that grow side by side in one folder's staging, which begins when first needed.
class StagedTexts {
 public:
  /// The files go in `subfolder`, but are staged in the place's own folder, where later runs come
  /// by and clear what a dead one left.
  StagedTexts(const LogPlace& place, const std::string& subfolder)
      : place_{.store = place.store, .folder = JoinPath(place.folder, subfolder)},
        staging_folder_(place.folder) {}

  [[nodiscard]] const LogPlace& place() const { return place_; }

  /// Whether a file of this name is growing.
  [[nodiscard]] bool IsOpen(const std::string& name) const { return open_.contains(name); }

  /// Starts the file if need be.
  Result<> Append(const std::string& name, std::string_view text);

  /// Ends the file, if it is open.
  Result<> Close(const std::string& name);

  /// Publishes the files that have been closed.
  Result<> Publish();

 private:
  struct OpenFile {
    std::unique_ptr<OutputFile> output;
    std::string pending;
  };

  LogPlace place_;
  std::string staging_folder_;
  std::unique_ptr<Staging> staging_;
  std::map<std::string, OpenFile> open_;
  std::vector<StagedFile> closed_;
};

}  // namespace haul
