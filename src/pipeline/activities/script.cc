#include <fmt/format.h>

#include "base/text.h"
#include "copy/ends.h"
#include "copy/staged_texts.h"
#include "database/embedded/untranslated.h"
#include "database/procedure.h"
#include "database/query.h"
#include "database/recast.h"
#include "database/session.h"
#include "pipeline/activities/kinds.h"
#include "pipeline/activities/lookup_values.h"
#include "pipeline/activities/table_place.h"
#include "pipeline/prepare.h"

namespace haul {
namespace {

struct Block {
  std::string text;
  Parameters parameters;
  bool gives_rows = true;
};

struct Script {
  Database database;
  std::vector<Block> blocks;
  TimeLimit time_limit;
  bool shows_log = false;
  std::optional<LogPlace> log_place;
};

Result<Json> ValueOf(const Parameter& output) {
  if (!output.value) return Json();
  const Type type{.kind = output.kind};
  ConstantColumn text(output.value);
  Recast parse(output.name, {}, type, {.boolean_as_number = true});
  ColumnBuffer scratch;
  return LookupValue(type, HAUL_TRY(parse(text.View(1))), 0, scratch);
}

class ScriptRun {
 public:
  ScriptRun(const Script& script, const ActivityContext& context)
      : script_(script), context_(context) {}

  Outcome Run() {
    Result<> done = RunBlocks();
    Outcome outcome{.output = {{"resultSetCount", results_.size()},
                               {"recordsAffected", rows_affected_},
                               {"resultSets", std::move(results_)},
                               {"outputParameters", std::move(outputs_)},
                               {"outputLogs", script_.shows_log ? log_ : ""},
                               {"outputTruncated", false}},
                    .figures = Count(rows_affected_, "row") + " affected"};
    if (script_.log_place) {
      const Result<> logged = WriteLog(*script_.log_place, outcome.output);
      if (done) done = logged;
    }
    AddRuntimeFields(outcome.output);
    if (!done) outcome.error = done.error();
    return outcome;
  }

 private:
  Result<> RunBlocks() {
    const std::unique_ptr<Session> session =
        HAUL_TRY(Session::Open(script_.database, context_.cancellation));
    for (const Block& block : script_.blocks) {
      HAUL_TRY(session->Watch(script_.time_limit,
                              [&] { return RunBlock(session->connection(), block); }));
    }
    return {};
  }

  Result<> RunBlock(Connection& connection, const Block& block) {
    const std::unique_ptr<Results> results =
        HAUL_TRY(connection.RunScript(block.text, block.parameters));
    while (const SqlColumns* columns = HAUL_TRY(results->NextResult())) {
      if (block.gives_rows) HAUL_TRY(KeepResult(*results, *columns));
    }
    const Aftermath aftermath = results->aftermath();
    if (!block.gives_rows) rows_affected_ += aftermath.rows_affected;
    for (const Parameter& output : aftermath.outputs)
      outputs_[output.name] = HAUL_TRY(ValueOf(output));
    for (const std::string& message : aftermath.messages) log_ += message + '\n';
    return {};
  }

  Result<> KeepResult(Results& results, const SqlColumns& columns) {
    const Schema schema = NamedSchemaOf(columns);
    JsonRows rows("Script", bytes_);
    for (Batch batch; HAUL_TRY(results.Next(batch));) HAUL_TRY(rows.Add(batch, schema));
    bytes_ = rows.bytes();
    Json& result = results_.emplace_back(Json{{"rowCount", rows.size()}});
    result["rows"] = rows.Take();
    return {};
  }

  Result<> WriteLog(const LogPlace& place, Json& output) const {
    StagedTexts texts(place, "scriptactivity-logs/" + context_.run.activity_run_id);
    constexpr const char* kName = "log.txt";
    HAUL_TRY(texts.Append(kName, context_.secrets.Redact(log_)));
    HAUL_TRY(texts.Close(kName));
    output["outputLogsLocation"] = texts.place().folder;
    return texts.Publish();
  }

  const Script& script_;
  const ActivityContext& context_;
  Json results_ = Json::array();
  Json outputs_ = Json::object();
  std::string log_;
  std::int64_t rows_affected_ = 0;
  std::size_t bytes_ = 0;
};

Result<Block> ReadBlock(const Node& node) {
  HAUL_TRY(node.Check({.used = {"type", "text", "parameters"}}));
  Block block;
  block.text = HAUL_TRY(node["text"].RequiredText());
  block.gives_rows = HAUL_TRY(node["type"].Choice({"Query", "NonQuery"})) == 0;
  for (const Node& parameter : HAUL_TRY(node["parameters"].Elements())) {
    block.parameters.push_back(
        HAUL_TRY(ReadParameter(HAUL_TRY(parameter["name"].TextOr("")), parameter)));
  }
  return block;
}

Result<Task> PrepareScript(const Request& request) {
  const Node& properties = request.properties;
  Script script{.time_limit = {.property = "scriptBlockExecutionTimeout"}};
  script.database = HAUL_TRY(DatabaseOf(request));
  for (const Node& block : HAUL_TRY(properties["scripts"].Elements())) {
    script.blocks.push_back(HAUL_TRY(ReadBlock(block)));
    WarnOfUntranslated(block["text"], script.database);
  }
  script.time_limit.duration =
      HAUL_TRY(TimeoutOr(properties["scriptBlockExecutionTimeout"], std::chrono::hours(2)));
  if (const Node log = properties["logSettings"]; log.IsSet()) {
    HAUL_TRY(log.Check({.used = {"logDestination", "logLocationSettings"}}));
    script.shows_log =
        HAUL_TRY(log["logDestination"].Choice({"ActivityOutput", "ExternalStore"})) == 0;
    if (!script.shows_log) {
      script.log_place = HAUL_TRY(ReadLogPlace(log["logLocationSettings"], request.surroundings));
    }
  }
  return Task{
      .effects = {{.verb = Effect::Verb::kCalls, .object = script.database.place + ", script"}},
      .warnings = script.database.warnings,
      .run = [script](const ActivityContext& context) { return ScriptRun(script, context).Run(); }};
}

}  // namespace

ActivityKind ScriptActivity() {
  return {.type = "Script",
          .properties = {.used = {"scripts", "scriptBlockExecutionTimeout", "logSettings"},
                         .cosmetic = {"returnMultistatementResult"}},
          .prepare = PrepareScript};
}

}  // namespace haul
