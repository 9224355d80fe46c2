#include "database/read/source.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "database/embedded/untranslated.h"
#include "database/lexer.h"
#include "database/read/partitions.h"

namespace haul {
namespace {

Result<Partitioning> ReadPartitioning(const Node& source) {
  Partitioning partitioning;
  const Node option =
      source[source["partitionOptions"].exists() ? "partitionOptions" : "partitionOption"];
  const std::size_t choice = HAUL_TRY(
      option.Choice({"None", "PhysicalPartitionsOfTable", "DynamicRange", "SapHanaDynamicRange"}));
  partitioning.by = static_cast<Partitioning::By>(std::min(choice, 2UZ));
  const Node settings = source["partitionSettings"];
  HAUL_TRY(settings.Check({.used = {"partitionColumnName", "partitionLowerBound",
                                    "partitionUpperBound", "partitionNames"}}));
  const auto text = [&](const char* key) {
    return settings[key].exists() ? ToText(settings[key].json()) : "";
  };
  partitioning.column = text("partitionColumnName");
  partitioning.lowest = text("partitionLowerBound");
  partitioning.highest = text("partitionUpperBound");
  for (const Node& name : HAUL_TRY(settings["partitionNames"].Elements())) {
    partitioning.names.push_back(HAUL_TRY(name.RequiredText()));
  }
  return partitioning;
}

}  // namespace

Properties DatabaseSource::Settings() {
  return {.used = {"query", "sqlReaderQuery", "oracleReaderQuery", "sqlReaderStoredProcedureName",
                   "storedProcedureParameters", "isolationLevel", "queryTimeout", "partitionOption",
                   "partitionOptions", "partitionSettings"},
          .unsupported = {"produceAdditionalTypes"}};
}

Result<DatabaseSource> DatabaseSource::From(TableDataset dataset, const Node& settings) {
  DatabaseSource source{.dataset = std::move(dataset)};
  const Database& database = source.dataset.database;
  Node query;
  for (const char* key : {"query", "oracleReaderQuery", "sqlReaderQuery"}) {
    if (settings[key].IsSet()) query = settings[key];
  }
  source.query = Trim(query.is_unknown() ? ToText(query.json()) : HAUL_TRY(query.TextOr("")));
  if (!HasPartitionHook(source.query)) WarnOfUntranslated(query, source.dataset.database);
  if (const Node name = settings["sqlReaderStoredProcedureName"]; name.IsSet()) {
    if (!source.query.empty() && !settings.is_unknown())
      return name.Invalid("it cannot stand beside a query");
    source.procedure =
        HAUL_TRY(ProcedureCall::From(name, settings["storedProcedureParameters"], database));
  } else if (source.query.empty()) {
    HAUL_TRY(source.dataset.RequireTable());
  }
  if (const Node level = settings["isolationLevel"]; level.IsSet()) {
    source.isolation = static_cast<Isolation>(
        1 + HAUL_TRY(level.Choice({"ReadUncommitted", "ReadCommitted", "RepeatableRead",
                                   "Serializable", "Snapshot"})));
  }
  source.time_limit.property = "queryTimeout";
  source.time_limit.duration = HAUL_TRY(settings["queryTimeout"].DurationOr(std::chrono::hours(2)));
  if (const std::int64_t most = HAUL_TRY(settings["maxConcurrentConnections"].IntegerOr(0, 0))) {
    source.most_connections = static_cast<std::size_t>(most);
  }
  source.partitioning = HAUL_TRY(ReadPartitioning(settings));
  if (source.procedure) source.partitioning = {};
  if (source.partitioning.by != Partitioning::By::kNothing && !source.query.empty() &&
      !query.is_unknown() && !HasPartitionHook(source.query)) {
    return query.Invalid("with partitionOption, it must say where each partition's condition goes",
                         "Put ?AdfDynamicRangePartitionCondition in its WHERE clause.");
  }
  return source;
}

bool DatabaseSource::OnlyReads() const {
  if (procedure) return false;
  const std::vector<Lexeme> words = Lex(query, *dataset.database.dialect);
  return (query.empty() || HasWord(words, {"SELECT"})) &&
         !HasWord(words, {"INSERT", "UPDATE", "DELETE", "MERGE", "INTO", "EXEC", "EXECUTE", "CALL",
                          "DO", "CREATE", "ALTER", "DROP", "TRUNCATE"});
}

std::string DatabaseSource::Place() const {
  if (procedure) return dataset.database.place + ", procedure " + procedure->name.Plain();
  return query.empty() ? dataset.Place() : dataset.database.place + ", query";
}

std::vector<std::string> DatabaseSource::Warnings() const {
  std::vector<std::string> warnings = dataset.database.warnings;
  if (procedure) warnings.append_range(procedure->Warnings());
  return warnings;
}

}  // namespace haul
