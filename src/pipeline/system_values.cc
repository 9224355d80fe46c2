#include "pipeline/system_values.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

namespace haul {

Scope ScopeOf(const Project& project, const Pipeline& pipeline, Json parameters,
              const PipelineRun* run) {
  const PipelineRun* parent = run != nullptr ? run->parent : nullptr;
  const PipelineRun blank;
  const PipelineRun& known = run != nullptr ? *run : blank;
  const Invocation& trigger = known.trigger;
  Json system = {{"RunId", known.id},
                 {"GroupId", known.group_id},
                 {"TriggerType", trigger.type},
                 {"TriggerName", trigger.name},
                 {"TriggerId", trigger.id},
                 {"TriggerTime", trigger.time},
                 {"TriggeredByPipelineName", parent != nullptr ? Json(parent->pipeline) : Json()},
                 {"TriggeredByPipelineRunId", parent != nullptr ? Json(parent->id) : Json()}};
  Scope scope{.fixed_time = project.fixed_time, .is_rehearsal = run == nullptr};
  if (scope.is_rehearsal) {
    for (const auto& [name, value] : system.items()) {
      value = Unknown(fmt::format("{{pipeline().{}}}", name));
    }
  } else {
    scope.trigger = std::make_shared<const Json>(trigger.ForExpressions());
  }
  system["DataFactory"] = project.factory.Name();
  system["Pipeline"] = pipeline.name;
  // A pipeline that reads them has been refused if their file is broken.
  system["globalParameters"] = project.factory.GlobalParameters().value_or(Json::object());
  system["parameters"] = std::move(parameters);
  scope.pipeline = std::make_shared<const Json>(std::move(system));
  return scope;
}

Value ResultOf(const ActivityRun& run, std::optional<Json> output) {
  const auto duration = std::chrono::floor<std::chrono::milliseconds>(run.period.duration);
  auto result = std::make_shared<Json>(Json{{"Status", StatusName(run.status)},
                                            {"StatusCode", run.error.is_null() ? 200 : 400},
                                            {"ActivityName", run.name},
                                            {"ActivityType", run.type},
                                            {"ActivityRunId", run.id},
                                            {"PipelineName", run.run->pipeline},
                                            {"PipelineRunId", run.run->id},
                                            {"ExecutionStartTime", run.period.StartText()},
                                            {"ExecutionEndTime", run.period.EndText()},
                                            {"Duration", fmt::format("{:%T}", duration)},
                                            {"Error", run.error}});
  if (output) (*result)["Output"] = *std::move(output);
  return result;
}

}  // namespace haul
