#pragma once

#include <parquet/type_fwd.h>

#include <cstdint>
#include <memory>

#include "types/column.h"

namespace parquet {
class RowGroupReader;
}

namespace haul::pq {

/// Reads one column of one row group. It throws as libparquet does.
class ColumnSource {
 public:
  virtual ~ColumnSource() = default;

  /// At least one row and at most `rows`, valid until the next call.
  virtual Column Read(std::size_t rows) = 0;

  /// Goes on to a later row of the row group, without unpacking the pages between. A nested
  /// column cannot, and is never asked to.
  virtual void SkipTo(std::int64_t /*row*/) {}
};

/// Starts at `first_row`, without unpacking the pages before it.
std::unique_ptr<ColumnSource> NewFlatSource(parquet::RowGroupReader& group, int leaf,
                                            const Type& type, std::int64_t first_row);

}  // namespace haul::pq
