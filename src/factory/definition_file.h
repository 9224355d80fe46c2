#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "factory/factory.h"

namespace haul {

/// The JSON in a file, which errors will call `label`.
Result<Node> ReadJsonFile(const std::filesystem::path& path, const std::string& label);

/// The children of a folder, in order, without hidden ones. None if it cannot be listed.
std::vector<std::filesystem::path> ChildrenOf(const std::filesystem::path& folder);

bool IsJsonFile(const std::filesystem::path& path);

/// Triggers are loaded with the other resources, though no pipeline can refer to one.
inline constexpr Resource kTriggers{std::to_underlying(Resource::kGlobalParameters) + 1};

/// What a folder or an ARM type of this name holds: `pipeline`, `linkedServices`.
std::optional<Resource> ResourceNamed(std::string_view name);

}  // namespace haul
