#include "flow/ends/nested_bytes.h"

#include <arrow/array/array_base.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>

#include <ranges>

namespace haul::flow {
namespace {

template <typename T>
Result<T> FromArrow(arrow::Result<T> result) {
  if (!result.ok()) return Fail({.message = result.status().message()});
  return std::move(result).ValueUnsafe();
}

std::shared_ptr<arrow::Schema> NestedPartOf(const Schema& schema) {
  arrow::FieldVector fields;
  for (const Field& field : schema) {
    if (field.type.nested) fields.push_back(arrow::field(field.name, field.type.nested));
  }
  return arrow::schema(std::move(fields));
}

}  // namespace

Result<> PackNested(const Batch& batch, const Schema& schema, Buffer& packed) {
  arrow::ArrayVector arrays;
  for (const Column& column : batch.columns) {
    if (column.nested) arrays.push_back(column.nested);
  }
  if (arrays.empty()) return {};
  const auto rows = arrow::RecordBatch::Make(
      NestedPartOf(schema), static_cast<std::int64_t>(batch.rows), std::move(arrays));
  const std::shared_ptr<arrow::Buffer> bytes = HAUL_TRY(
      FromArrow(arrow::ipc::SerializeRecordBatch(*rows, arrow::ipc::IpcWriteOptions::Defaults())));
  packed.Append(std::string_view(*bytes));
  return {};
}

Result<> UnpackNested(std::string_view packed, const Schema& schema, Batch& batch, Arena& flags) {
  if (packed.empty()) return {};
  arrow::io::BufferReader bytes(std::make_shared<arrow::Buffer>(packed));
  const std::shared_ptr<arrow::RecordBatch> rows = HAUL_TRY(FromArrow(arrow::ipc::ReadRecordBatch(
      NestedPartOf(schema), nullptr, arrow::ipc::IpcReadOptions::Defaults(), &bytes)));
  flags.Reset();
  for (int next = 0; auto&& [column, field] : std::views::zip(batch.columns, schema)) {
    if (!field.type.nested) continue;
    const std::shared_ptr<arrow::Array> array = rows->column(next++);
    auto* present = reinterpret_cast<std::uint8_t*>(flags.Allocate(batch.rows));
    for (std::int64_t row = 0; row < array->length(); ++row) {
      present[row] = array->IsValid(row) ? 1 : 0;
    }
    column = {.present = {present, batch.rows},
              .count = batch.rows - static_cast<std::size_t>(array->null_count()),
              .nested = array};
  }
  return {};
}

}  // namespace haul::flow
