#pragma once

#include "flow/steps/outputs.h"

namespace haul::flow {

/// Adds an output for each assignment of `each([parent,] match(...), name = value...)` and each
/// column that it matches.
Result<> ExpandPattern(const Syntax& each, StepScope& scope, Outputs& outputs);

}  // namespace haul::flow
