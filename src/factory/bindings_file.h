#pragma once

#include <filesystem>
#include <span>

#include "factory/factory.h"

namespace haul {

inline constexpr const char* kBindingsFileName = "haul.json";

/// Reads the file and checks its form.
Result<Node> ReadBindingsFile(const std::filesystem::path& path);

/// Refuses a binding that none of `factories` would use: its service would go where it is defined
/// to, while the user believes otherwise.
Result<> CheckAllAreUsed(const Node& bindings, std::span<const Factory> factories);

}  // namespace haul
