// IfCondition and Switch.

#include <fmt/format.h>

#include "pipeline/activities/kinds.h"
#include "pipeline/activities/operands.h"
#include "pipeline/flow.h"

namespace haul {
namespace {

Task Running(std::size_t body) {
  return {.run = [body](const ActivityContext& context) {
    return OutcomeOf(context.flow.RunBody(body));
  }};
}

Result<std::vector<Node>> BodiesOfIf(const Node& properties) {
  return std::vector{properties["ifTrueActivities"], properties["ifFalseActivities"]};
}

Result<Task> PrepareIf(const Request& request) {
  return Running(HAUL_TRY(TruthOf(request.properties["expression"])) ? 0 : 1);
}

Result<std::vector<Node>> BodiesOfSwitch(const Node& properties) {
  std::vector<Node> bodies;
  for (const Node& each : HAUL_TRY(properties["cases"].Elements())) {
    HAUL_TRY(each.Check({.used = {"value", "activities"}}));
    bodies.push_back(each["activities"]);
  }
  bodies.push_back(properties["defaultActivities"]);
  return bodies;
}

Result<Task> PrepareSwitch(const Request& request) {
  const Node on =
      request.properties[request.properties["expression"].exists() ? "expression" : "on"];
  // Real pipelines count on null taking the default branch.
  if (on.json().is_structured() || request.properties.json().empty()) {
    return IsNot(on, "a string or an integer");
  }
  const std::vector<Node> cases = HAUL_TRY(request.activity["typeProperties"]["cases"].Elements());
  std::size_t chosen = 0;
  while (chosen < cases.size() && ToText(cases[chosen]["value"].json()) != ToText(on.json())) {
    ++chosen;
  }
  return Running(chosen);
}

}  // namespace

ActivityKind IfConditionActivity() {
  return {.type = "IfCondition",
          .properties = {.used = {"expression"}},
          .deferred = {"ifTrueActivities", "ifFalseActivities"},
          .is_instant = true,
          .prepare = PrepareIf,
          .nesting = Nesting::kPerhaps,
          .bodies = BodiesOfIf};
}

ActivityKind SwitchActivity() {
  return {.type = "Switch",
          .properties = {.used = {"on", "expression"}},
          .deferred = {"cases", "defaultActivities"},
          .is_instant = true,
          .prepare = PrepareSwitch,
          .nesting = Nesting::kPerhaps,
          .bodies = BodiesOfSwitch};
}

}  // namespace haul
