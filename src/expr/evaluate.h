#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/json.h"
#include "expr/scope.h"

namespace haul {

/// The value of one string of a definition, which may or may not hold expressions.
Result<Json> Evaluate(std::string_view text, const Scope& scope);

/// `definition` with every expression in it replaced by its value. `path` is its JSON path.
Result<Json> Resolve(const Json& definition, const Scope& scope, const std::string& path);

/// A value as interpolation and `string()` spell it.
std::string ToText(const Json& value);

}  // namespace haul
