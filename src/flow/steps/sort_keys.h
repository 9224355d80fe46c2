#pragma once

#include <vector>

#include "flow/steps/step_scope.h"

namespace haul::flow {

/// Binds the step's `asc(...)` and `desc(...)`, and adds them to `rows` as hidden columns.
Result<std::vector<OrderKey>> AddSortKeys(StepScope& scope, Relation& rows);

}  // namespace haul::flow
