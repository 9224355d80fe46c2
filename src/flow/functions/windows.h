#pragma once

#include <string>

#include "base/error.h"
#include "flow/functions/call.h"

namespace haul::flow {

/// Whether each row's frame is its whole partition.
bool IsWhole(const WindowClause& window);

/// " OVER (...)". With `breaks_ties`, rows that the keys leave equal stay in the stream's order.
Result<std::string> Over(const FunctionCall& call, const WindowClause& window, bool breaks_ties);

}  // namespace haul::flow
