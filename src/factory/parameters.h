#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/secrets.h"
#include "factory/node.h"

namespace haul {

/// The value of every `declared` parameter: from `given`, else its default. A parameter with
/// neither is left out, so that only an expression that needs it fails.
Result<Json> BindParameters(const Node& declared, const Node& given, Secrets& secrets);

/// Turns `NAME=VALUE` arguments into values of the `declared` types.
Result<Node> ParseArguments(const Node& declared, const std::vector<std::string>& assignments);

}  // namespace haul
