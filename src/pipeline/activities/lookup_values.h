#pragma once

#include "base/json.h"
#include "types/column.h"

namespace haul {

/// One of a column's present values, as a Lookup gives it. A number that JSON's would round is
/// text.
Json LookupValue(const Type& type, const Column& column, std::size_t index, ColumnBuffer& scratch);

}  // namespace haul
