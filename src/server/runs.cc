// The calls that start, find and cancel runs.

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "base/text.h"
#include "copy/copy_log.h"
#include "server/call.h"
#include "types/time_text.h"

namespace haul {
namespace {

constexpr std::int64_t kRunsPerPage = 100;
constexpr std::size_t kActivitiesPerPage = 1000;
constexpr std::size_t kSkippedRowsShown = 100;

struct Filter {
  [[nodiscard]] bool Passes(const std::string& value) const {
    return std::ranges::any_of(values, std::bind_front(EqualsIgnoringCase, value)) != excludes;
  }

  std::size_t operand = 0;
  bool excludes = false;
  std::vector<std::string> values;
};

/// The body of a query. `operands` are those that it may filter by, and `start` what it may sort
/// by.
struct Query {
  static Result<Query> From(const Node& body, const std::vector<std::string>& operands,
                            const std::string& start) {
    HAUL_TRY(body.Check({.used = {"lastUpdatedAfter", "lastUpdatedBefore", "filters", "orderBy",
                                  "continuationToken"}}));
    Query query;
    query.from = HAUL_TRY(TimeOr(body["lastUpdatedAfter"], ""));
    query.to = HAUL_TRY(TimeOr(body["lastUpdatedBefore"], "~"));
    query.token = HAUL_TRY(body["continuationToken"].IntegerOr(0, 0));
    for (const Node& node : HAUL_TRY(body["filters"].Elements())) {
      Filter& filter = query.filters.emplace_back(HAUL_TRY(node["operand"].Choice(operands)));
      filter.excludes =
          HAUL_TRY(node["operator"].Choice({"Equals", "NotEquals", "In", "NotIn"})) % 2 == 1;
      for (const Node& value : HAUL_TRY(node["values"].Elements()))
        filter.values.push_back(ToText(value.json()));
    }
    for (const Node& order : HAUL_TRY(body["orderBy"].Elements())) {
      std::ignore = HAUL_TRY(order["orderBy"].Choice({start}));
      query.is_ascending = HAUL_TRY(order["order"].Choice({"ASC", "DESC"})) == 0;
    }
    return query;
  }

  static Result<std::string> TimeOr(const Node& node, const char* fallback) {
    if (!node.exists()) return fallback;
    const Buffer text = BufferOf(HAUL_TRY(node.RequiredText()));
    Moment time;
    if (ParseDateTime(View(text), *Culture::Default(), time) != Verdict::kExact) {
      return node.Invalid("it must be a time like 2026-03-01T06:00:00Z");
    }
    return IsoTimestamp({.seconds = time.seconds, .nanos = time.nanos});
  }

  /// `fields` has the record's name for each operand.
  [[nodiscard]] bool Passes(const Json& record, const std::string& time,
                            const std::vector<const char*>& fields) const {
    return from <= time && time <= to && std::ranges::all_of(filters, [&](const Filter& filter) {
             return filter.Passes(record.value(fields[filter.operand], ""));
           });
  }

  std::string from;
  std::string to;
  std::int64_t token = 0;
  std::vector<Filter> filters;
  std::optional<bool> is_ascending;
};

Json PageOf(Json values, std::int64_t next_token) {
  Json page = {{"value", std::move(values)}};
  if (next_token > 0) page["continuationToken"] = std::to_string(next_token);
  return page;
}

/// ADF's clients know no Interrupted, and would wait for ever.
void ShowAsFailed(Json& record) {
  if (record["status"] != StatusName(Status::kInterrupted)) return;
  record["status"] = StatusName(Status::kFailed);
  record["haul"]["interrupted"] = true;
  if (record.contains("message")) record["message"] = "The process that ran it has died.";
}

Result<History::StoredRun> RunOf(const ApiCall& call) {
  const Result<History::StoredRun> found = call.runner.history().Find(call.names[0]);
  if (!found && found.error().fault == Fault::kIo) return found;
  if (found && found->start.value("factory", "") == call.runner.factory_path()) return found;
  return NotFound("there is no run " + Quote(call.names[0]));
}

Result<Json> Shown(const History::StoredRun& stored, const ApiCall& call) {
  Json run = stored.run;
  if (IsUnfinished(run) && call.runner.IsCancelling(run["runId"])) run["status"] = "Canceling";
  ShowAsFailed(run);
  run["isLatest"] = HAUL_TRY(call.runner.history().LastOfGroup(stored)).number == stored.number;
  return run;
}

}  // namespace

Result<Json> CreateRun(const ApiCall& call) {
  RunRequest request{.pipeline = call.names[0], .arguments = call.body.json()};
  request.reference_id = HAUL_TRY(call.query["referencePipelineRunId"].TextOr(""));
  request.is_recovery = HAUL_TRY(call.query["isRecovery"].BooleanOr(false));
  request.starts_from_failure = HAUL_TRY(call.query["startFromFailure"].BooleanOr(false));
  request.start_activity = HAUL_TRY(call.query["startActivityName"].TextOr(""));
  const bool skips = request.starts_from_failure || !request.start_activity.empty();
  if ((request.is_recovery || skips) && (!request.is_recovery || request.reference_id.empty())) {
    return call.query.Invalid("a rerun needs both referencePipelineRunId and isRecovery");
  }
  const SharedProject project = HAUL_TRY(call.factory.Current());
  const Node declared = HAUL_TRY(project->Find(request.pipeline, ""))->parameters;
  for (const std::string& name : KeysOf(request.arguments)) {
    if (declared[name].exists()) continue;
    return call.body.Invalid("the pipeline has no parameter " + Quote(name),
                             Suggest(name, KeysOf(declared.json())));
  }
  const std::string id = HAUL_TRY(call.runner.Start(std::move(request)));
  return Json{{"runId", id}};
}

Result<Json> GetRun(const ApiCall& call) { return Shown(HAUL_TRY(RunOf(call)), call); }

Result<Json> CancelRun(const ApiCall& call) {
  const Json run = HAUL_TRY(RunOf(call)).run;
  if (!IsUnfinished(run)) return Node().Invalid("the run has ended", {}, "PipelineRunNotRunning");
  if (call.runner.Cancel(run["runId"])) return Json();
  return Node().Invalid("another process runs it, or it is part of another run", "Cancel that.");
}

Result<Json> QueryRuns(const ApiCall& call) {
  // In the order of RunSearch::Field, but for the last.
  const std::vector<std::string> operands = {"PipelineName",    "Status",      "RunGroupId",
                                             "TriggeredByName", "ParentRunId", "LatestOnly"};
  Query query = HAUL_TRY(Query::From(call.body, operands, "RunStart"));
  RunSearch search{.factory = call.runner.factory_path(),
                   .updated_from = query.from,
                   .updated_to = query.to,
                   .is_oldest_first = query.is_ascending.value_or(false),
                   .after = query.token,
                   .most = kRunsPerPage};
  constexpr std::size_t kMostFilters = 4;  // Each arrangement of them is a statement that is kept.
  if (query.filters.size() > kMostFilters)
    return call.body["filters"].Invalid("there may be four at most");
  for (Filter& filter : query.filters) {
    if (filter.operand == operands.size() - 1) {
      search.wants_latest_only = filter.Passes("true");
      continue;
    }
    const auto field = static_cast<RunSearch::Field>(filter.operand);
    if (field == RunSearch::Field::kStatus && filter.Passes("Failed") != filter.excludes) {
      filter.values.emplace_back(StatusName(Status::kInterrupted));
    }
    search.filters.emplace_back(field, filter.excludes, std::move(filter.values));
  }
  const std::vector<History::StoredRun> found = HAUL_TRY(call.runner.history().Search(search));
  Json runs = Json::array();
  for (const History::StoredRun& each : found) runs.push_back(HAUL_TRY(Shown(each, call)));
  return PageOf(std::move(runs), std::ssize(found) == search.most ? found.back().number : 0);
}

Result<Json> QueryActivityRuns(const ApiCall& call) {
  const Query query = HAUL_TRY(
      Query::From(call.body, {"ActivityName", "ActivityType", "Status"}, "ActivityRunStart"));
  const History::StoredRun run = HAUL_TRY(RunOf(call));
  std::vector<Json> all = HAUL_TRY(call.runner.history().ActivitiesOf(run));
  std::ranges::for_each(all, ShowAsFailed);
  const auto start_of = [](const Json& activity) { return activity.value("activityRunStart", ""); };
  std::erase_if(all, [&](const Json& activity) {
    const std::string updated = IsUnfinished(activity) || !activity["activityRunEnd"].is_string()
                                    ? start_of(activity)
                                    : activity.value("activityRunEnd", "");
    return !query.Passes(activity, updated, {"activityName", "activityType", "status"});
  });
  std::ranges::stable_sort(all, {}, start_of);
  if (query.is_ascending == false) std::ranges::reverse(all);
  Json page = Json::array();
  auto next = static_cast<std::size_t>(query.token);
  for (; next < all.size() && page.size() < kActivitiesPerPage; ++next) {
    all[next].update(
        {{"pipelineName", run.run["pipelineName"]}, {"pipelineRunId", run.run["runId"]}});
    page.push_back(std::move(all[next]));
  }
  return PageOf(std::move(page), next < all.size() ? static_cast<std::int64_t>(next) : 0);
}

Result<Json> QueryTriggerRuns(const ApiCall& call) {
  const Query query = HAUL_TRY(
      Query::From(call.body, {"TriggerName", "TriggerType", "Status"}, "TriggerRunTimestamp"));
  if (query.is_ascending == true)
    return call.body["orderBy"].Unsupported("trigger runs come newest first");
  const std::vector<Firing> firings =
      HAUL_TRY(call.scheduler.Latest(query.token > 0 ? query.token : INT64_MAX, kRunsPerPage));
  Json runs = Json::array();
  for (const Firing& firing : firings) {
    const Invocation& cause = firing.invocation;
    Json properties = cause.outputs.value("body", cause.outputs);
    if (!cause.scheduled_time.empty()) properties["ScheduleTime"] = cause.scheduled_time;
    Json run = {{"triggerRunId", cause.id},
                {"triggerName", cause.name},
                {"triggerType", cause.type},
                {"triggerRunTimestamp", cause.time},
                {"status", firing.status},
                {"message", firing.message},
                {"properties", std::move(properties)},
                {"triggeredPipelines", Json::object()}};
    if (!firing.run_id.empty()) run["triggeredPipelines"][firing.pipeline] = firing.run_id;
    if (query.Passes(run, cause.time, {"triggerName", "triggerType", "status"}))
      runs.push_back(std::move(run));
  }
  return PageOf(std::move(runs), std::ssize(firings) == kRunsPerPage ? firings.back().number : 0);
}

Result<Json> GetCopyDetails(const ApiCall& call) {
  for (Json& record : HAUL_TRY(call.runner.history().ActivitiesOf(HAUL_TRY(RunOf(call))))) {
    const Node activity(std::move(record), "");
    // Only haul's own output may name a file to show.
    if (activity["activityRunId"].json() != call.names[1] ||
        activity["activityType"].json() != "Copy" || activity["haul"]["standIn"].exists()) {
      continue;
    }
    Json details = {{"samples", call.runner.meter().SamplesOf(call.names[1])},
                    {"skippedRows", Json::array()}};
    const std::filesystem::path folder =
        HAUL_TRY(activity["output"]["haul"]["skippedPath"].TextOr(""));
    if (!folder.is_absolute()) return details;
    std::ifstream file(folder / kSkippedRowsName);
    for (std::string line;
         details["skippedRows"].size() < kSkippedRowsShown && std::getline(file, line);) {
      details["skippedRows"].push_back(HAUL_TRY(ParseJson(line)));
    }
    return details;
  }
  return NotFound("the run has no such copy");
}

}  // namespace haul
