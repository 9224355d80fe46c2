#pragma once

#include "base/error.h"
#include "flow/expression/expression_binder.h"

namespace haul::flow {

/// The quotient of two decimals in the decimal type `result`; NULL if `divisor` is 0.
Result<Term> DivideDecimals(const Term& dividend, const Term& divisor, const FlowType& result,
                            Environment& environment);

}  // namespace haul::flow
