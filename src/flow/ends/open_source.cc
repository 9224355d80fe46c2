#include "flow/ends/open_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "copy/row_source.h"
#include "copy/unpacking.h"
#include "database/read/result_rows.h"
#include "flow/ends/documents.h"
#include "flow/ends/file_names.h"
#include "flow/ends/retirement.h"
#include "flow/ends/source_files.h"

namespace haul::flow {
namespace {

bool Declares(const std::vector<DeclaredColumn>& declared, const std::string& name) {
  return std::ranges::any_of(declared, [&](const DeclaredColumn& column) {
    return EqualsIgnoringCase(column.name, name);
  });
}

SourceRows RowsOf(const SourceTable& table, const std::string& path_column,
                  const std::string& function) {
  SourceRows rows{.from = function + "()", .ordinal = SourceTable::kOrdinal};
  rows.is_headless = !table.merged.empty() && table.merged[0].name == PositionalName(0);
  for (std::size_t i = 0; i < table.merged.size(); ++i) {
    SourceRows::Field& field = rows.fields.emplace_back(
        table.merged[i].name, SourceTable::SqlNameOf(i), table.types[i], table.is_added[i]);
    if (!field.is_added) {
      if (rows.is_headless) field.name = fmt::format("_col{}_", i);
    } else if (field.name == path_column) {
      field.sql = fmt::format("('/' || {})", field.sql);
    } else {
      field.sql = fmt::format("nullif({}, '{}')", field.sql, kNullPartition);
    }
  }
  return rows;
}

}  // namespace

Result<OpenSource> OpenSource::From(FlowSource source, const std::vector<DeclaredColumn>& declared,
                                    const std::string& function, Engine& engine,
                                    const CopyContext& context,
                                    std::vector<std::string>& warnings) {
  if (const std::shared_ptr<DatabaseSource> database = source.source.database) {
    const TableSource result = OpenResult(*database, true, context.cancellation);
    source.source.store = result.store;
    source.source.format = result.format;
  }
  OpenSource opened{.source = std::move(source)};
  const FlowSource& flow = opened.source;
  opened.files = HAUL_TRY(FindFiles(flow, context.cancellation, warnings));
  HAUL_TRY(CheckMoves(flow, opened.files));

  Source read = flow.source;
  read.dataset_folder = flow.container;
  if (!flow.path_column.empty())
    read.additional_columns.emplace_back(flow.path_column, "$$FILEPATH");
  std::vector<SourceFile> members = HAUL_TRY(
      Unpack(read, opened.files, context.cancellation,
             [](const SourceFile& /*archive*/, const Error& error) { return Fail(error); }));
  // The projection converts from text. A sheet's other columns stay text, as those of text do.
  const bool has_documents = read.format->Projected({}) != nullptr;
  const auto wants_text = [&](const Field& field) {
    return !has_documents || Declares(declared, field.name);
  };
  opened.table =
      HAUL_TRY(SourceTable::Open(std::move(read), std::move(members), wants_text, context));
  opened.table->step = "step " + flow.name;
  HAUL_TRY(engine.Define(ScanOf(function, opened.table)));
  opened.rows = RowsOf(*opened.table, flow.path_column, function);
  opened.rows.is_untyped = flow.is_untyped;

  std::vector<SourceRows::Field*> unsure;
  for (SourceRows::Field& field : opened.rows.fields) {
    if (has_documents && !field.is_added && field.type == FlowType() &&
        !Declares(declared, field.name)) {
      unsure.push_back(&field);
    }
  }
  HAUL_TRY(FindStructures(unsure, *opened.table, function + "_json", engine, context));
  if (opened.rows.fields.empty() && !flow.path_column.empty()) {
    opened.rows.fields.emplace_back(flow.path_column, "NULL::VARCHAR", FlowType(), true);
  }
  return opened;
}

std::vector<std::string> OpenSource::Warnings() const {
  CopyReport report{.warnings = table->inventory.warnings};
  ReportOddities({.oddities = table->receipt.oddities}, report);
  for (const auto& [column, count] : table->receipt.truncated_values) {
    // An offset that is taken to UTC loses no time.
    const auto field = std::ranges::find(table->merged, column, &Field::name);
    if (field != table->merged.end() && field->type.kind == Kind::kDateTimeOffset) continue;
    report.Warn(fmt::format("{} of the column {} had more digits than a flow's type holds.",
                            Count(count, "value"), Quote(column)));
  }
  for (std::string& warning : report.warnings) {
    warning = fmt::format("In the source {}: {}", Quote(source.name), warning);
  }
  return report.warnings;
}

}  // namespace haul::flow
