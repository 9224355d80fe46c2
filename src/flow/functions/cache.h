#pragma once

#include "base/error.h"
#include "flow/expression/expression_binder.h"

namespace haul::flow {

/// `sink#lookup(keys)`, `sink#mlookup(keys)`, `sink#output()` and `sink#outputs()`, as subqueries.
Result<Term> BindCacheCall(const Syntax& call, ExpressionBinder& binder);

}  // namespace haul::flow
