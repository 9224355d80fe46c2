#include "pipeline/record.h"

#include <cmath>

#include "types/calendar.h"
#include "types/time_text.h"

namespace haul {
namespace {

void AddPeriod(Json& json, const std::string& prefix, const Period& period, Status status) {
  const bool has_ended = HasEnded(status);
  json[prefix + "Start"] = period.StartText();
  json[prefix + "End"] = has_ended ? Json(period.EndText()) : Json();
  json["durationInMs"] = has_ended ? Json(std::llround(period.duration.count() * 1000)) : Json();
}

}  // namespace

std::string Period::StartText() const { return IsoTimestamp(ToMoment(start)); }

std::string Period::EndText() const {
  return IsoTimestamp(
      ToMoment(start + std::chrono::round<std::chrono::system_clock::duration>(duration)));
}

Json ToJson(const PipelineRun& run) {
  Json json = {
      {"runId", run.id},
      {"runGroupId", run.group_id},
      {"pipelineName", run.pipeline},
      {"status", StatusName(run.status)},
      {"message", run.message},
      {"parameters", run.parameters},
      {"invokedBy",
       {{"name", run.trigger.name}, {"id", run.trigger.id}, {"invokedByType", run.trigger.type}}}};
  if (run.parent != nullptr) {
    json["invokedBy"] = {{"invokedByType", "PipelineActivity"},
                         {"pipelineName", run.parent->pipeline},
                         {"pipelineRunId", run.parent->id}};
  }
  AddPeriod(json, "run", run.period, run.status);
  json["lastUpdated"] = run.period.EndText();
  return json;
}

Json ToJson(const ActivityRun& run) {
  Json json = {{"activityName", run.name},
               {"activityType", run.type},
               {"activityRunId", run.id},
               {"status", StatusName(run.status)}};
  // An object that grows copies its members, and these may be large.
  json.get_ref<Json::object_t&>().reserve(11);
  json["input"] = run.input;
  json["output"] = run.output;
  json["error"] = run.error;
  AddPeriod(json, "activityRun", run.period, run.status);
  if (!run.iteration.empty()) json["haul"]["iteration"] = run.iteration;
  if (!run.stand_in.empty()) json["haul"]["standIn"] = run.stand_in;
  if (!run.figures.empty()) json["haul"]["summary"] = run.figures;
  if (run.is_reused) json["haul"]["reused"] = true;
  return json;
}

}  // namespace haul
