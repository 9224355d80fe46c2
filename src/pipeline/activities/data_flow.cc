#include <algorithm>
#include <utility>

#include "flow/rehearsal.h"
#include "flow/run.h"
#include "pipeline/activities/kinds.h"

namespace haul {
namespace {

using flow::FlowDefinition;
using flow::Footprint;
using flow::Rehearsal;

std::vector<Effect> EffectsOf(const Footprint& footprint) {
  using enum Effect::Verb;
  std::vector<Effect> effects;
  for (const auto& [verb, objects] :
       {std::pair(kReads, &footprint.reads), std::pair(kEmpties, &footprint.empties),
        std::pair(kWrites, &footprint.writes), std::pair(kDeletes, &footprint.deletes)}) {
    for (const std::string& object : *objects) effects.emplace_back(verb, object);
  }
  return effects;
}

Outcome Run(const FlowDefinition& definition, const std::vector<std::string>& warnings,
            const Surroundings& surroundings, const ActivityContext& context) {
  flow::FlowReport report = RunFlow(definition, surroundings, context);
  std::erase_if(report.warnings,
                [&](const std::string& each) { return std::ranges::contains(warnings, each); });
  report.warnings.insert_range(report.warnings.begin(), warnings);
  Outcome outcome{
      .output = OutputOf(report, definition), .error = report.error, .figures = FiguresOf(report)};
  AddRuntimeFields(outcome.output);
  for (const std::string& warning : report.warnings)
    outcome.notices.push_back("warning: " + warning);
  if (report.error) return outcome;
  outcome.on_recorded = [sinks = std::move(report.sinks)] {
    for (const auto& sink : sinks) sink.done.forget_commit();
  };
  return outcome;
}

Result<Task> PrepareFlow(const Request& request) {
  FlowDefinition definition =
      HAUL_TRY(FlowDefinition::From(request.properties, request.surroundings));
  const Rehearsal rehearsal = Rehearsal::Of(definition, request.surroundings);
  if (!rehearsal.problems.empty()) return Fail(rehearsal.problems.front());
  Task task{.effects = EffectsOf(rehearsal.footprint),
            .warnings = rehearsal.footprint.warnings,
            .repeats_warnings = true};
  task.run =
      std::bind_front(Run, std::move(definition), task.warnings, std::cref(request.surroundings));
  return task;
}

std::vector<Error> AllProblems(const Request& request) {
  const Result<FlowDefinition> definition =
      FlowDefinition::From(request.properties, request.surroundings);
  if (!definition) return {};
  return Rehearsal::Of(*definition, request.surroundings).problems;
}

}  // namespace

ActivityKind ExecuteDataFlowActivity() {
  return {.type = "ExecuteDataFlow",
          .properties = flow::FlowProperties(),
          .prepare = PrepareFlow,
          .more_problems = AllProblems};
}

}  // namespace haul
