#include "format/parquet/nested_writer.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/writer.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include "format/parquet/library.h"

namespace haul::pq {
namespace {

ChunkSummary SummaryOf(const parquet::ColumnChunkMetaData& chunk) {
  ChunkSummary summary{.counts = {.values = chunk.num_values(),
                                  .nulls = -1,
                                  .bytes = chunk.total_compressed_size(),
                                  .uncompressed_bytes = chunk.total_uncompressed_size()}};
  if (chunk.has_dictionary_page()) {
    summary.counts.dictionary_bytes = chunk.data_page_offset() - chunk.dictionary_page_offset();
  }
  for (const parquet::PageEncodingStats& pages : chunk.encoding_stats()) {
    if (pages.page_type == parquet::PageType::DICTIONARY_PAGE) continue;
    (pages.encoding == parquet::Encoding::PLAIN ? summary.counts.plain_pages
                                                : summary.counts.dictionary_coded_pages) +=
        pages.count;
  }
  if (const auto statistics = chunk.encoded_statistics()) {
    if (statistics->has_null_count) summary.counts.nulls = statistics->null_count;
    if (statistics->has_min && statistics->has_max) {
      summary.extremes = {.min = statistics->min(), .max = statistics->max()};
    }
  }
  return summary;
}

class NestedWriter final : public ChunkWriter {
 public:
  NestedWriter(const Field& field, std::shared_ptr<parquet::WriterProperties> settings)
      : schema_(arrow::schema({arrow::field(field.name, field.type.nested)})),
        settings_(std::move(settings)) {}

  Result<> Add(const Column& column) override {
    if (!writer_) {
      PARQUET_ASSIGN_OR_THROW(
          writer_, parquet::arrow::FileWriter::Open(*schema_, arrow::system_memory_pool(),
                                                    ArrowOutput(file_), settings_));
    }
    std::shared_ptr<arrow::Array> array = column.nested;
    if (!array) {
      PARQUET_ASSIGN_OR_THROW(
          array, arrow::MakeArrayOfNull(schema_->field(0)->type(), std::ssize(column.present)));
    }
    PARQUET_THROW_NOT_OK(
        writer_->WriteRecordBatch(*arrow::RecordBatch::Make(schema_, array->length(), {array})));
    bytes_ += static_cast<std::size_t>(arrow::util::ReferencedBufferSize(*array).ValueOr(0));
    return {};
  }

  [[nodiscard]] std::size_t bytes() const override { return bytes_; }

  void Finish(Fragment& row_group) override {
    PARQUET_THROW_NOT_OK(writer_->Close());
    const auto group = writer_->metadata()->RowGroup(0);
    for (int leaf = 0; leaf < group->num_columns(); ++leaf) {
      const auto chunk = group->ColumnChunk(leaf);
      const ChunkSummary summary = SummaryOf(*chunk);
      summary.AppendTo(row_group.metadata);
      const auto start =
          static_cast<std::size_t>(chunk->data_page_offset() - summary.counts.dictionary_bytes);
      row_group.bytes.push_back(
          BufferOf(View(file_).substr(start, static_cast<std::size_t>(summary.counts.bytes))));
    }
    writer_.reset();
    file_.Clear();
    bytes_ = 0;
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<parquet::WriterProperties> settings_;
  Buffer file_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  std::size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<ChunkWriter> NewNestedWriter(const Field& field,
                                             std::shared_ptr<parquet::WriterProperties> settings) {
  return std::make_unique<NestedWriter>(field, std::move(settings));
}

}  // namespace haul::pq
