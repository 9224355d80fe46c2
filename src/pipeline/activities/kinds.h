#pragma once

#include <span>
#include <string_view>

#include "pipeline/activity_kind.h"

namespace haul {

std::span<const ActivityKind> AllActivityKinds();

/// Null if haul lacks it.
const ActivityKind* FindActivityKind(std::string_view type);

ActivityKind AppendVariableActivity();
ActivityKind CopyActivity();
ActivityKind DeleteActivity();
ActivityKind ExecuteDataFlowActivity();
ActivityKind ExecutePipelineActivity();
ActivityKind FailActivity();
ActivityKind FilterActivity();
ActivityKind ForEachActivity();
ActivityKind GetMetadataActivity();
ActivityKind IfConditionActivity();
ActivityKind LookupActivity();
ActivityKind ScriptActivity();
ActivityKind SetVariableActivity();
ActivityKind SqlPoolProcedureActivity();
ActivityKind SqlServerProcedureActivity();
ActivityKind SwitchActivity();
ActivityKind UntilActivity();
ActivityKind ValidationActivity();
ActivityKind WaitActivity();

/// The task that the bindings put in an activity's place: a fixed output, or a command.
Result<Task> PrepareStandIn(const Node& stand_in, const Request& request);

/// The outcome of work that yields only an output, or only an error.
Outcome OutcomeOf(Result<Json> output);
Outcome OutcomeOf(const Result<>& done);

/// Adds what ADF reports of every activity that an integration runtime executes.
void AddRuntimeFields(Json& output);

}  // namespace haul
