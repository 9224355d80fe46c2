#include "pipeline/activities/kinds.h"

#include <vector>

#include "base/text.h"
#include "pipeline/activities/web.h"

namespace haul {

std::span<const ActivityKind> AllActivityKinds() {
  static const std::vector<ActivityKind> kKinds = {
      AppendVariableActivity(),
      AzureFunctionActivity(),
      CopyActivity(),
      DeleteActivity(),
      ExecuteDataFlowActivity(),
      ExecutePipelineActivity(),
      FailActivity(),
      FilterActivity(),
      ForEachActivity(),
      GetMetadataActivity(),
      IfConditionActivity(),
      LookupActivity(),
      ScriptActivity(),
      SetVariableActivity(),
      SqlPoolProcedureActivity(),
      SqlServerProcedureActivity(),
      SwitchActivity(),
      UntilActivity(),
      ValidationActivity(),
      WaitActivity(),
      WebActivity(),
      WebHookActivity(),
  };
  return kKinds;
}

const ActivityKind* FindActivityKind(std::string_view type) {
  for (const ActivityKind& kind : AllActivityKinds()) {
    if (EqualsIgnoringCase(kind.type, type)) return &kind;
  }
  return nullptr;
}

Outcome OutcomeOf(Result<Json> output) {
  if (!output) return {.error = std::move(output).error()};
  return {.output = *std::move(output)};
}

Outcome OutcomeOf(const Result<>& done) {
  return done ? Outcome() : Outcome{.error = done.error()};
}

void AddRuntimeFields(Json& output) {
  output["effectiveIntegrationRuntime"] = "haul";
  output["durationInQueue"] = {{"integrationRuntimeQueue", 0}};
}

}  // namespace haul
