#include "flow/ends/table_options.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "copy/warehouse/warehousing.h"
#include "database/embedded/untranslated.h"
#include "database/load/sink.h"
#include "flow/ends/dataset.h"

namespace haul::flow {
namespace {

/// In the order of RowMark.
constexpr std::array kMarkOptions = {"insertable", "updateable", "upsertable", "deletable"};

const Properties kOfMarks = {.used = {kMarkOptions.begin(), kMarkOptions.end()}};
const Properties kOfTables = {
    .used = {"keys", "skipKeyWrites", "truncate", "recreate", "preSQLs", "postSQLs", "staged",
             "stagingSchemaName", "errorHandlingOption"},
    .cosmetic = {"allowCopyCommand", "useTempDB", "transactionCommit", "reportSuccessOnError"},
    .unsupported = {"saveMode"}};
const Properties kOfServices = {.used = {"alternateKeyName", "errorHandlingOption"}};

Result<std::vector<std::string>> ReadScripts(const Node& list, Database& database) {
  std::vector<std::string> scripts;
  for (const Node& script : HAUL_TRY(list.Elements())) {
    WarnOfUntranslated(script, database);
    std::string text = HAUL_TRY(script.TextOr(""));
    if (!Trim(text).empty()) scripts.push_back(std::move(text));
  }
  return scripts;
}

Result<Upsert> ReadKeys(const Node& options) {
  Upsert upsert{.has_changes = true};
  const Node keys = options["keys"];
  for (const Node& key : HAUL_TRY(keys.Elements()))
    upsert.keys.push_back(HAUL_TRY(key.RequiredText()));
  if (!keys.IsSet()) return keys.Invalid("a sink that updates, upserts or deletes needs them");
  upsert.inserts_keys = !HAUL_TRY(options["skipKeyWrites"].BooleanOr(false));
  if (const Node schema = options["stagingSchemaName"]; schema.IsSet()) {
    upsert.interim_schema = HAUL_TRY(schema.RequiredText());
  }
  return upsert;
}

Result<DatabaseSink> WithOptions(DatabaseSink sink, const Node& options, bool has_changes) {
  sink.creates_table = true;
  sink.scripts_property = "preSQLs";
  sink.scripts_before = HAUL_TRY(ReadScripts(options["preSQLs"], sink.dataset.database));
  sink.scripts_after = HAUL_TRY(ReadScripts(options["postSQLs"], sink.dataset.database));
  if (HAUL_TRY(options["truncate"].BooleanOr(false))) {
    sink.action = TableAction::kTruncate;
  }
  if (HAUL_TRY(options["recreate"].BooleanOr(false))) sink.action = TableAction::kRecreate;
  if (has_changes) sink.upsert = HAUL_TRY(ReadKeys(options));
  return sink;
}

/// A pool is loaded as by a Copy with `allowCopyCommand` and `enableStaging`.
Result<> ChooseRoute(const SinkRequest& request, CopyDefinition& copy) {
  const Node staging = request.flow.input["staging"];
  const auto warn = [&](std::string_view what) {
    copy.warnings.push_back(WarningOn(request.end, "sink", what));
  };
  if (!HAUL_TRY(request.end.options["staged"].BooleanOr(false))) {
    if (request.surroundings.scope.is_rehearsal) {
      warn(
          "loads by bulk insert, where COPY is much faster. Set staged: true, and the activity's "
          "staging.");
    }
    return {};
  }
  if (!staging["linkedService"].exists()) {
    warn(
        "is staged, but the activity has no staging. ADF refuses that; haul loads by bulk insert.");
    return {};
  }
  copy.input = Node({{"sink", {{"allowCopyCommand", true}}},
                     {"enableStaging", true},
                     {"stagingSettings",
                      {{"linkedServiceName", staging["linkedService"].json()},
                       {"path", staging["folderPath"].json()}}}},
                    staging.where());
  return ChoosePoolRoute({}, request.surroundings, copy);
}

Result<> ReadMarks(const SinkRequest& request, TableOptions& table) {
  const Node& options = request.end.options;
  for (std::size_t i = 0; i < kMarkOptions.size(); ++i) {
    table.allows.at(i) = HAUL_TRY(options[kMarkOptions.at(i)].BooleanOr(i == 0));
  }
  const Relation& rows = request.rows.rows;
  // A rehearsal that failed before the sink has no rows to judge.
  if (rows.mark.empty() && !rows.sql.empty() && !table.allows[0]) {
    return options["insertable"].Invalid("no alterRow marks the rows, so all are inserts",
                                         "Put one before the sink, such as upsertIf(true()).");
  }
  return {};
}

/// A service has one way to write, which for Dataverse is an upsert.
Result<Sink> ReadService(const SinkRequest& request, const EndDataset& dataset) {
  const Node& options = request.end.options;
  for (const char* key : {"updateable", "deletable"}) {
    if (!options[key].IsSet()) continue;
    return options[key].Unsupported("haul only inserts and upserts into a service");
  }
  return request.CopySink(dataset, {{"alternateKeyName", options["alternateKeyName"].json()}},
                          kOfMarks + kOfServices);
}

}  // namespace

Result<TableOptions> TableOptions::From(const SinkRequest& request, const EndDataset& dataset) {
  const Node& options = request.end.options;
  if (const Node handling = options["errorHandlingOption"];
      !handling.Choice({"stopOnFirstError"})) {
    return handling.Unsupported("a sink is all or nothing, so haul stops at the first error");
  }
  TableOptions table;
  CopyDefinition& copy = table.copy;
  copy.source.is_table = true;
  copy.translator.allows_truncation = true;
  HAUL_TRY(ReadMarks(request, table));
  if (dataset.holds == EndDataset::Holds::kService) {
    copy.sink = HAUL_TRY(ReadService(request, dataset));
  } else {
    copy.sink = HAUL_TRY(request.CopySink(dataset, Json::object(), kOfMarks + kOfTables));
    if (LoadsPool(copy)) HAUL_TRY(ChooseRoute(request, copy));
    table.has_changes = !request.rows.rows.mark.empty() &&
                        std::ranges::contains(table.allows.begin() + 1, table.allows.end(), true);
    table.validates = HAUL_TRY(options["validateSchema"].BooleanOr(false));
    copy.sink.database = std::make_shared<const DatabaseSink>(
        HAUL_TRY(WithOptions(*copy.sink.database, options, table.has_changes)));
    copy.warnings.append_range(copy.sink.database->Warnings());
  }
  copy.fingerprint =
      Dump({copy.sink.store->Describe(""), request.flow.input.json(), request.end.name});
  return table;
}

}  // namespace haul::flow
