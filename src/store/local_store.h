#pragma once

#include <filesystem>
#include <memory>

#include "store/store.h"

namespace haul {

/// The files below a folder of this machine, which need not exist yet.
std::shared_ptr<Store> OpenLocalStore(std::filesystem::path root);

}  // namespace haul
