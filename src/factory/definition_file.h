#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "factory/factory.h"

namespace haul {

/// The JSON in a file, which errors will call `label`.
Result<Node> ReadJsonFile(const std::filesystem::path& path, const std::string& label);

/// The children of a folder, in order, without hidden ones. None if it cannot be listed.
std::vector<std::filesystem::path> ChildrenOf(const std::filesystem::path& folder);

bool IsJsonFile(const std::filesystem::path& path);

/// What a folder or an ARM type of this name holds: `pipeline`, `linkedServices`.
std::optional<Resource> ResourceNamed(std::string_view name);

}  // namespace haul
