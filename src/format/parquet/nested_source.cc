#include "format/parquet/nested_source.h"

#include <arrow/array/array_base.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

namespace haul::pq {
namespace {

parquet::ArrowReaderProperties Settings() {
  parquet::ArrowReaderProperties settings;
  settings.set_pre_buffer(false);
  settings.set_arrow_extensions_enabled(true);
  settings.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);  // Nanoseconds end in 2262.
  return settings;
}

class NestedSource final : public ColumnSource {
 public:
  NestedSource(std::unique_ptr<parquet::ParquetFileReader> file, int row_group,
               const std::vector<int>& leaves, std::size_t batch_rows) {
    parquet::ArrowReaderProperties settings = Settings();
    settings.set_batch_size(static_cast<std::int64_t>(batch_rows));
    PARQUET_ASSIGN_OR_THROW(file_, parquet::arrow::FileReader::Make(arrow::system_memory_pool(),
                                                                    std::move(file), settings));
    PARQUET_ASSIGN_OR_THROW(batches_, file_->GetRecordBatchReader({row_group}, leaves));
  }

  Column Read(std::size_t rows) override {
    if (!rest_ || rest_->length() == 0) {
      PARQUET_ASSIGN_OR_THROW(const auto batch, batches_->Next());
      if (!batch) {
        throw parquet::ParquetException("a column has fewer values than its row group has rows");
      }
      rest_ = batch->column(0);
      PARQUET_THROW_NOT_OK(rest_->ValidateFull());
    }
    Column column{.nested = rest_->Slice(0, static_cast<std::int64_t>(rows))};
    rest_ = rest_->Slice(column.nested->length());
    present_.Clear();
    for (std::int64_t i = 0; i < column.nested->length(); ++i) {
      present_.Push(column.nested->IsValid(i) ? 1 : 0);
    }
    column.present = present_;
    column.count = static_cast<std::size_t>(std::ranges::count(present_, 1));
    return column;
  }

 private:
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::shared_ptr<arrow::Array> rest_;
  Array<std::uint8_t> present_;
};

}  // namespace

std::vector<std::shared_ptr<arrow::DataType>> ArrowTypesOf(const parquet::FileMetaData& metadata) {
  std::shared_ptr<arrow::Schema> schema;
  PARQUET_THROW_NOT_OK(parquet::arrow::FromParquetSchema(metadata.schema(), Settings(),
                                                         metadata.key_value_metadata(), &schema));
  std::vector<std::shared_ptr<arrow::DataType>> types;
  for (const auto& field : schema->fields()) types.push_back(field->type());
  return types;
}

std::unique_ptr<ColumnSource> NewNestedSource(std::unique_ptr<parquet::ParquetFileReader> file,
                                              int row_group, const std::vector<int>& leaves,
                                              std::size_t batch_rows) {
  return std::make_unique<NestedSource>(std::move(file), row_group, leaves, batch_rows);
}

}  // namespace haul::pq
