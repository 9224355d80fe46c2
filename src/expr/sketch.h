#pragma once

#include <string>

#include "expr/syntax.h"

namespace haul {

/// What stands for the expression's value while that is unknown: `{item().name}`, `{split(…)[1]}`.
/// It is short, and harmless inside a file path.
std::string SketchOf(const Expression& expression);

}  // namespace haul
