#pragma once

#include <string_view>

#include "expr/placed_error.h"
#include "expr/scope.h"

namespace haul {

/// Evaluate(), for those who want the value uncopied, or to show an error's place themselves.
Placed<Value> Interpret(std::string_view text, const Scope& scope);

}  // namespace haul
