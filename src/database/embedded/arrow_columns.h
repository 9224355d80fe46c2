#pragma once

// Between haul's columns and the Arrow arrays that DuckDB gives and takes.

#include <arrow/type_fwd.h>

#include <memory>

#include "base/error.h"
#include "database/table.h"
#include "types/column.h"

namespace haul::embedded {

/// Lists, structs and maps come as JSON text.
Result<SqlColumns> ColumnsOf(const arrow::Schema& schema);

/// The result is valid while `buffer` is unchanged.
Result<Column> FromArrow(const std::shared_ptr<arrow::Array>& array, const SqlColumn& column,
                         ColumnBuffer& buffer);

/// A copy, whose columns are called c1, c2 and so on.
Result<std::shared_ptr<arrow::RecordBatch>> ToArrow(const Batch& batch, const SqlColumns& columns);

}  // namespace haul::embedded
