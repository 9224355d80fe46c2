#pragma once

#include <filesystem>
#include <vector>

#include "factory/factory.h"

namespace haul {

bool IsArmTemplate(const Node& document);

/// Whether it deploys other templates.
bool HasLinkedTemplates(const Node& document);

/// The definitions in the template at `path`, and in those that it links to, which lie beside it.
///
/// A parameter's value comes from `overrides`, else from the parameter file that is named after the
/// template, else from its default.
Result<std::vector<StoredDefinition>> ReadArmTemplate(const std::filesystem::path& path,
                                                      const Node& document, const Node& overrides);

}  // namespace haul
