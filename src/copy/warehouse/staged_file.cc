#include "copy/warehouse/staged_file.h"

#include <fmt/format.h>

#include <ranges>

#include "format/connector.h"

namespace haul::warehouse {
namespace {

Type StagedType(const Type& type) {
  const Kind kind = type.kind;
  const bool is_text = kind == Kind::kGuid || kind == Kind::kDateTimeOffset ||
                       kind == Kind::kTime || kind == Kind::kTimeSpan ||
                       (kind == Kind::kDecimal && type.precision == 0);
  return is_text ? Type() : type;
}

std::vector<Recast> RecastsBetween(const Schema& from, const Schema& to) {
  std::vector<Recast> recasts;
  for (const auto& [before, after] : std::views::zip(from, to)) {
    recasts.emplace_back(before.name, before.type, after.type);
  }
  return recasts;
}

Result<Batch> Recasted(Batch batch, std::vector<Recast>& recasts) {
  for (auto&& [column, recast] : std::views::zip(batch.columns, recasts)) {
    column = HAUL_TRY(recast(column));
  }
  return batch;
}

}  // namespace

Result<StagedFileWriter> StagedFileWriter::Open(std::unique_ptr<OutputFile> file,
                                                const SqlColumns& columns) {
  Schema fields;
  for (const SqlColumn& column : columns) {
    fields.push_back(
        {.name = fmt::format("c{}", fields.size() + 1), .type = StagedType(column.type)});
  }
  // So times are INT96: the one form that PolyBase reads, and it holds all of a datetime2.
  const std::vector<Demands> demands(fields.size(), {.finer_than_microseconds = true});
  StagedFileWriter writer;
  writer.file_ = std::move(file);
  writer.format_ = HAUL_TRY(ParquetConnector().writer({}, {}));
  writer.layout_ = HAUL_TRY(writer.format_->Lay(fields, demands));
  writer.encoder_ = writer.layout_->NewEncoder();
  writer.assembler_ = writer.layout_->NewAssembler();
  writer.recasts_ = RecastsBetween(SchemaOf(columns), writer.fields());
  HAUL_TRY(writer.file_->Append(HAUL_TRY(writer.assembler_->Header())));
  return writer;
}

Result<> StagedFileWriter::Add(Batch batch) {
  HAUL_TRY(encoder_->Add(HAUL_TRY(Recasted(std::move(batch), recasts_))));
  has_unwritten_rows_ = true;
  return encoder_->IsFull() ? Flush() : Result<>();
}

Result<Entry> StagedFileWriter::Close() {
  HAUL_TRY(Flush());
  HAUL_TRY(file_->Append(HAUL_TRY(assembler_->Footer())));
  return file_->Close();
}

Result<> StagedFileWriter::Flush() {
  if (!std::exchange(has_unwritten_rows_, false)) return {};
  const Fragment fragment = HAUL_TRY(encoder_->Finish());
  HAUL_TRY(file_->Append(HAUL_TRY(assembler_->Note(fragment))));
  for (const Buffer& bytes : fragment.bytes) HAUL_TRY(file_->Append(View(bytes)));
  return {};
}

Result<std::int64_t> LoadStagedFile(Store& store, const std::string& path, Connection& connection,
                                    const LoadTarget& table) {
  const std::shared_ptr<const ReadFormat> format = HAUL_TRY(ParquetConnector().reader({}, {}));
  const std::shared_ptr<const RowFile> file = HAUL_TRY(format->Open(HAUL_TRY(store.Open(path))));
  std::vector<Recast> recasts = RecastsBetween(file->schema(), SchemaOf(table.columns));
  std::vector<ColumnRequest> requests;
  for (std::size_t i = 0; i < recasts.size(); ++i) requests.push_back({.index = i});

  const std::unique_ptr<Loader> loader = HAUL_TRY(connection.Load(table));
  std::int64_t rows = 0;
  std::vector<BadRow> bad_rows;
  for (const Slice& slice : file->Split(16 << 20)) {
    const std::unique_ptr<SliceReader> reader = file->Read(slice, requests);
    for (Batch batch; HAUL_TRY(reader->Next(batch, bad_rows));) {
      if (!bad_rows.empty()) return Fail(bad_rows[0].error.Within(store.Describe(path)));
      if (batch.rows > 0) HAUL_TRY(loader->Add(HAUL_TRY(Recasted(batch, recasts))));
      rows += static_cast<std::int64_t>(batch.rows);
    }
  }
  HAUL_TRY(loader->Finish());
  return rows;
}

}  // namespace haul::warehouse
