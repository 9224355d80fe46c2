#pragma once

#include "base/error.h"
#include "flow/expression/type.h"

namespace haul::flow {

/// The type in which two values are compared. Unlike in Widen(), text takes the other's type.
Result<FlowType> ComparedAs(const FlowType& a, const FlowType& b);

}  // namespace haul::flow
