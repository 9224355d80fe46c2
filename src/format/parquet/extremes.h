#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "format/parquet/chunk.h"

namespace parquet {
class ColumnDescriptor;
}

namespace haul::pq {

/// Finds the smallest and largest value of a column chunk, in Parquet's order for its type.
class ExtremesFinder {
 public:
  /// Null if haul keeps no statistics for the type.
  static std::unique_ptr<ExtremesFinder> For(const parquet::ColumnDescriptor& column);

  virtual ~ExtremesFinder() = default;

  /// Takes values in PLAIN encoding and padded memory.
  virtual void Add(std::string_view plain) = 0;

  /// Nothing if there were no values, or if extremes would mislead or bloat. Starts afresh.
  virtual std::optional<ChunkSummary::Extremes> Finish() = 0;
};

}  // namespace haul::pq
