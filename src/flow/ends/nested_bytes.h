#pragma once

// The nested columns of a batch as bytes, which Pack() cannot make of them.

#include <string_view>

#include "base/error.h"
#include "types/column.h"

namespace haul::flow {

/// Appends nothing if `schema` has none.
Result<> PackNested(const Batch& batch, const Schema& schema, Buffer& packed);

/// Sets those columns of `batch`. They are valid while `packed` and `flags` are unchanged.
Result<> UnpackNested(std::string_view packed, const Schema& schema, Batch& batch, Arena& flags);

}  // namespace haul::flow
