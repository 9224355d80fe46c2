#pragma once

#include <filesystem>
#include <optional>

namespace haul {

/// Where linked services may point, if no binding names them.
struct Bindings {
  std::filesystem::path factory_folder;
  std::optional<std::filesystem::path> local_folder;
  bool is_live = false;  ///< Whether hosts other than this machine may be reached.
};

}  // namespace haul
