#pragma once

#include <parquet/type_fwd.h>

#include <memory>
#include <vector>

#include "format/parquet/column_source.h"

namespace parquet {
class ParquetFileReader;
}

namespace haul::pq {

// Lists, structs and maps are left to Arrow's reader. Both functions throw as libparquet does.

/// The type of each top-level field.
std::vector<std::shared_ptr<arrow::DataType>> ArrowTypesOf(const parquet::FileMetaData& metadata);

/// Reads the field that these `leaves` make up.
std::unique_ptr<ColumnSource> NewNestedSource(std::unique_ptr<parquet::ParquetFileReader> file,
                                              int row_group, const std::vector<int>& leaves,
                                              std::size_t batch_rows);

}  // namespace haul::pq
