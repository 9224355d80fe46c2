#pragma once

#include <cstdint>
#include <vector>

#include "types/column.h"

namespace haul {

/// Sums of XXH3 hashes, so that the checksums of any parts, in any order, add up to the whole's.
struct Checksums {
  std::int64_t rows = 0;
  std::vector<std::uint64_t> columns;  ///< Of each column's values.
  std::uint64_t whole_rows = 0;        ///< Of each row, which shows values that changed rows.

  Checksums& operator+=(const Checksums& more);
};

class Checksummer {
 public:
  /// With `empty_is_null`, an empty text counts as NULL, which is how such a sink gives it back.
  Checksummer(Schema schema, bool empty_is_null);

  void Add(const Batch& batch, Checksums& sums);

 private:
  void HashValues(const Type& type, const Column& column, std::uint64_t seed);

  Schema schema_;
  bool empty_is_null_;
  Array<std::uint64_t> hashes_;
  Array<std::uint64_t> rows_;
  ColumnBuffer json_;
};

}  // namespace haul
