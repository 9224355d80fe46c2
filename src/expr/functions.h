#pragma once

#include <span>
#include <string_view>

#include "base/error.h"
#include "base/json.h"

namespace haul {

/// Calls the function with this name, in any letter case.
Result<Json> CallFunction(std::string_view name, std::span<const Json> arguments);

/// The text of all `values`, joined.
Result<Json> Concatenate(std::span<const Json> values);

}  // namespace haul
