#pragma once

#include <cstdint>
#include <string_view>

#include "types/kernel.h"

namespace parquet {
class ColumnDescriptor;
}

namespace haul::pq {

/// Whether the column's values are lowered to std::uint64_t, with the value in the low bytes.
/// If not, they are lowered to std::string_view.
bool IsLoweredToWords(const parquet::ColumnDescriptor& column);

/// Turns values of `type` into the column's physical ones; null if they already are.
/// A Flaw is kLossy if a column of another type could hold the value.
Kernel LoweringKernel(const Type& type, const parquet::ColumnDescriptor& column);

}  // namespace haul::pq
