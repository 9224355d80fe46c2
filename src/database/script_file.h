#pragma once

#include <filesystem>
#include <string>

#include "base/error.h"

namespace haul {

/// A file of SQL as UTF-8, which Management Studio may have saved as UTF-16.
Result<std::string> ReadScriptFile(const std::filesystem::path& path);

}  // namespace haul
