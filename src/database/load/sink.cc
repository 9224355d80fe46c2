#include "database/load/sink.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "database/embedded/untranslated.h"
#include "database/lexer.h"
#include "database/procedure.h"

namespace haul {
namespace {

Result<Upsert> ReadUpsert(const Node& settings, const SqlName& table) {
  HAUL_TRY(settings.Check({.used = {"keys", "useTempDB", "interimSchemaName"}}));
  Upsert upsert;
  for (const Node& key : HAUL_TRY(settings["keys"].Elements())) {
    upsert.keys.push_back(HAUL_TRY(key.RequiredText()));
  }
  const Node schema = settings["interimSchemaName"];
  if (!HAUL_TRY(settings["useTempDB"].BooleanOr(!schema.IsSet()))) {
    upsert.interim_schema = SqlName::Parse(HAUL_TRY(schema.TextOr(""))).name;
    if (upsert.interim_schema->empty()) upsert.interim_schema = table.schema;
  }
  return upsert;
}

Result<RowProcedure> ReadRowProcedure(const Node& settings, const TableDataset& dataset) {
  const Node name = settings["sqlWriterStoredProcedureName"];
  if (dataset.database.connector->engine != Engine::kSqlServer) {
    return name.Invalid("this database has no table-valued parameters");
  }
  const ProcedureCall call =
      HAUL_TRY(ProcedureCall::From(name, settings["storedProcedureParameters"], dataset.database));
  if (call.stand_in) {
    return name.Unsupported("a file cannot stand in for a procedure that takes a table",
                            "Under --local, create the procedure in the service's .sql file.");
  }
  RowProcedure procedure{.name = call.name, .others = call.parameters};
  procedure.table_type = SqlName::Parse(HAUL_TRY(settings["sqlWriterTableType"].RequiredText()));
  procedure.parameter =
      HAUL_TRY(settings["storedProcedureTableTypeParameterName"].TextOr(dataset.table.name));
  if (procedure.parameter.starts_with('@')) procedure.parameter.erase(0, 1);
  return procedure;
}

}  // namespace

Properties DatabaseSink::Settings() {
  return {.used = {"preCopyScript", "tableOption", "writeBehavior", "writeMethod", "upsertSettings",
                   "writeBatchSize", "writeBatchTimeout", "sqlWriterUseTableLock",
                   "sqlWriterStoredProcedureName", "sqlWriterTableType",
                   "storedProcedureTableTypeParameterName", "storedProcedureParameters"}};
}

Result<DatabaseSink> DatabaseSink::From(TableDataset dataset, const Node& settings) {
  DatabaseSink sink{.dataset = std::move(dataset)};
  const std::string script = HAUL_TRY(settings["preCopyScript"].TextOr(""));
  if (!Trim(script).empty()) sink.scripts_before.emplace_back(Trim(script));
  WarnOfUntranslated(settings["preCopyScript"], sink.dataset.database);
  sink.creates_table = HAUL_TRY(settings["tableOption"].Choice({"none", "autoCreate"})) == 1;
  sink.batch_rows = HAUL_TRY(settings["writeBatchSize"].IntegerOr(0, 0));
  sink.batch_time_limit.property = "writeBatchTimeout";
  sink.batch_time_limit.duration = HAUL_TRY(settings["writeBatchTimeout"].DurationOr({}));
  sink.locks_table = HAUL_TRY(settings["sqlWriterUseTableLock"].BooleanOr(false));
  const std::size_t behavior =
      HAUL_TRY(settings["writeBehavior"].Choice({"insert", "upsert", "StoredProcedure"}));
  const std::size_t method =
      HAUL_TRY(settings["writeMethod"].Choice({"CopyCommand", "Upsert", "BulkInsert"}));
  if (behavior == 2 || settings["sqlWriterStoredProcedureName"].IsSet()) {
    if (sink.creates_table)
      return settings["tableOption"].Invalid("a procedure has no table to create");
    sink.procedure = HAUL_TRY(ReadRowProcedure(settings, sink.dataset));
    return sink;
  }
  HAUL_TRY(sink.dataset.RequireTable());
  if (behavior == 1 || method == 1) {
    sink.upsert = HAUL_TRY(ReadUpsert(settings["upsertSettings"], sink.dataset.table));
  }
  return sink;
}

std::string DatabaseSink::Place() const {
  return procedure ? dataset.database.place + ", procedure " + procedure->name.Plain()
                   : dataset.Place();
}

std::vector<std::string> DatabaseSink::Warnings() const {
  std::vector<std::string> warnings = dataset.database.warnings;
  if (script_time() == ScriptTime::kFirst) {
    warnings.push_back(fmt::format(
        "This database cannot roll back {}. If the load fails, what the script did remains.",
        scripts_property));
  } else if (script_time() == ScriptTime::kAfterInterim) {
    warnings.push_back(fmt::format(
        "This database cannot roll back {}, so it runs once all rows are in an interim table. If "
        "the last step fails, what the script did remains.",
        scripts_property));
  }
  if (action == TableAction::kRecreate && !dataset.database.dialect->rolls_back_definitions) {
    warnings.emplace_back(
        "This database cannot roll back recreate. If the load fails, the old rows are gone.");
  }
  return warnings;
}

ScriptTime DatabaseSink::script_time() const {
  ScriptTime time = ScriptTime::kInTransaction;
  for (const std::string& script : scripts_before) {
    time = std::max(time, TimeOf(script, *dataset.database.dialect));
  }
  return time;
}

ScriptTime TimeOf(std::string_view script, const Dialect& dialect) {
  if (dialect.rolls_back_definitions) return ScriptTime::kInTransaction;
  const std::vector<Lexeme> words = Lex(script, dialect);
  if (HasWord(words, {"CREATE", "ALTER", "DROP", "RENAME"})) return ScriptTime::kFirst;
  return HasWord(words, {"TRUNCATE", "EXEC", "EXECUTE", "CALL"}) ? ScriptTime::kAfterInterim
                                                                 : ScriptTime::kInTransaction;
}

}  // namespace haul
