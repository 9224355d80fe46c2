#include <nlohmann/json.hpp>

#include <cmath>

#include "pipeline/run.h"
#include "types/calendar.h"
#include "types/time_text.h"

namespace haul {
namespace {

using Clock = std::chrono::system_clock;

void AddTimes(Json& json, const std::string& prefix, Clock::time_point start,
              std::chrono::duration<double> duration) {
  json[prefix + "Start"] = IsoTimestamp(ToMoment(start));
  json[prefix + "End"] =
      IsoTimestamp(ToMoment(start + std::chrono::round<Clock::duration>(duration)));
  json["durationInMs"] = std::llround(duration.count() * 1000);
}

Json ErrorToJson(const ActivityRun& run) {
  const std::optional<Error>& error = run.report.error;
  if (!error) return nullptr;
  return {{"errorCode", run.status == Status::kFailed ? "2200" : error->code},
          {"message", ErrorChain(*error)},
          {"failureType", error->fault == Fault::kInternal ? "SystemError" : "UserError"},
          {"target", run.activity->name},
          {"details", Json::array()}};
}

Json ActivityRunToJson(const ActivityRun& run, const Secrets& secrets) {
  const Activity& activity = *run.activity;
  Json json = {{"activityName", activity.name},
               {"activityType", activity.type},
               {"activityRunId", run.id},
               {"status", StatusName(run.status)},
               {"input", nullptr},
               {"output", nullptr},
               {"error", ErrorToJson(run)}};
  if (activity.copy && run.status != Status::kSkipped) {
    json["input"] = activity.policy.hides_input ? Json{{"SecureInput", Secrets::kMask}}
                                                : activity.copy->input.json();
    json["output"] = activity.policy.hides_output ? Json{{"SecureOutput", Secrets::kMask}}
                                                  : OutputOf(run.report, *activity.copy);
  }
  for (const char* key : {"input", "output", "error"}) secrets.RedactAll(json[key]);
  AddTimes(json, "activityRun", run.report.start, run.report.duration);
  return json;
}

}  // namespace

Json RunToJson(const Pipeline& pipeline, const PipelineRun& run, const Secrets& secrets) {
  Json json = {{"runId", pipeline.run_id},
               {"pipelineName", pipeline.name},
               {"status", StatusName(run.status)},
               {"message", secrets.Redact(run.message)}};
  AddTimes(json, "run", run.start, run.duration);
  Json& activity_runs = json["activityRuns"] = Json::array();
  for (const ActivityRun& activity_run : run.activity_runs) {
    activity_runs.push_back(ActivityRunToJson(activity_run, secrets));
  }
  return json;
}

}  // namespace haul
