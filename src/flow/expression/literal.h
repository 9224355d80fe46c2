#pragma once

#include <string_view>

#include "base/error.h"
#include "flow/expression/term.h"

namespace haul::flow {

/// `7` is an integer, or a long or decimal if it needs one; `7L` a long; `1.5` a double; `1.5f`
/// a float.
Result<Term> NumberLiteral(std::string_view written);

}  // namespace haul::flow
