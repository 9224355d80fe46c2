#pragma once

// Between haul's columns and DuckDB's vectors.

#include "base/error.h"
#include "flow/engine/vector.h"
#include "flow/expression/type.h"
#include "format/value_builder.h"
#include "types/column.h"

namespace haul::flow {

/// Copies a column into the rows of `to` from `first` on. A plain one is of StoredTypeOf(type).
Result<> ToVector(const Column& column, const FlowType& type, Vector to, std::size_t first);

/// Adds the rows from `begin` to `end` to a builder of StoredTypeOf(type), and throws as that does.
void FromVector(const Vector& from, const FlowType& type, std::size_t begin, std::size_t end,
                ValueBuilder& to);

}  // namespace haul::flow
