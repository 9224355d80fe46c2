#include "cli/table_draft.h"

#include <array>

#include "database/load/sink.h"
#include "database/session.h"

namespace haul {
namespace {

Result<> RefuseIdleFlags(const CopyArguments& arguments, bool reads_table, bool writes_table) {
  const auto flags = std::to_array<std::pair<const char*, bool>>({
      {"--query", arguments.query && !reads_table},
      {"--replace", arguments.replaces_rows && !writes_table},
      {"--upsert", !arguments.upsert_keys.empty() && !writes_table},
  });
  for (const auto& [flag, is_idle] : flags) {
    if (is_idle) return Node({}, flag).Invalid("it applies only to a database");
  }
  if ((arguments.source_format && reads_table) || (arguments.sink_format && writes_table)) {
    return Node().Invalid("a table has no format", "Leave out --from or --to.");
  }
  return {};
}

Result<> DraftSource(const CopyArguments& arguments, CopyDraft::End& source) {
  source.type = source.place.service["type"];
  if (source.place.location.empty() != arguments.query.has_value()) {
    return Node({}, "SOURCE").Invalid("it needs either a table at the end of its URL, or --query");
  }
  const char* key = source.type == "SqlServer" ? "sqlReaderQuery" : "query";
  if (arguments.query) source.place.store_settings[key] = *arguments.query;
  return {};
}

Result<> DraftSink(const CopyArguments& arguments, CopyDraft::End& sink) {
  sink.type = sink.place.service["type"];
  if (sink.place.location.empty()) {
    return Node({}, "SINK").Invalid("it needs a table at the end of its URL");
  }
  Json& settings = sink.place.store_settings;
  settings["tableOption"] = "autoCreate";
  if (arguments.upsert_keys.empty()) return {};
  settings[sink.type == "AzurePostgreSql" ? "writeMethod" : "writeBehavior"] = "Upsert";
  settings["upsertSettings"]["keys"] = arguments.upsert_keys;
  return {};
}

}  // namespace

Result<> DraftTables(const CopyArguments& arguments, CopyDraft& draft) {
  HAUL_TRY(RefuseIdleFlags(arguments, draft.source.place.is_table, draft.sink.place.is_table));
  if (draft.source.place.is_table) HAUL_TRY(DraftSource(arguments, draft.source));
  if (draft.sink.place.is_table) HAUL_TRY(DraftSink(arguments, draft.sink));
  return {};
}

Result<SinkTable> SinkTable::Find(const CopyDefinition& copy, const Cancellation& cancellation) {
  const TableDataset& dataset = copy.sink.database->dataset;
  const std::unique_ptr<Session> session = HAUL_TRY(Session::Open(dataset.database, cancellation));
  Connection& connection = session->connection();
  const std::optional<SqlTable> table =
      HAUL_TRY(session->Watch({}, [&] { return connection.Describe(dataset.table); }));
  SinkTable found{.exists = table.has_value(),
                  .would_remain = !table && !connection.dialect().rolls_back_definitions,
                  .emptying = "DELETE FROM " + connection.dialect().Quoted(dataset.table)};
  for (const SqlColumn& column : table.value_or(SqlTable()).columns) {
    if (column.type.kind == Kind::kString) found.text_columns.push_back(column.name);
  }
  return found;
}

}  // namespace haul
