#include "pipeline/run.h"

#include <algorithm>

#include "base/text.h"
#include "factory/parameters.h"
#include "pipeline/activity_runner.h"
#include "pipeline/system_values.h"
#include "types/calendar.h"
#include "types/time_text.h"

namespace haul {
namespace {

/// Notes which parameters are secret, and reports the others.
Result<> RecordParameters(const Launch& launch, const Json& values, RunState& run) {
  for (const auto& [name, value] : values.items()) {
    const auto is_it = [&](const std::string& other) { return EqualsIgnoringCase(name, other); };
    Json shown = value;
    NoteSecureStrings(value, run.engine.options.secrets);
    const bool is_secret = HAUL_TRY(ValueType::Of(run.pipeline.parameters[name])).is_secret() ||
                           std::ranges::any_of(launch.secret_arguments, is_it) ||
                           run.engine.options.secrets.RedactAll(shown);
    // ADF reports each as text.
    run.record.parameters[name] = is_secret ? std::string(Secrets::kMask) : ToText(value);
    if (is_secret) run.secret_sources.Add(Reference::Kind::kParameter, name);
    if (FindMember(launch.arguments.json(), name) == nullptr) continue;
    if (is_secret) {
      run.record.secret_arguments.push_back(name);
    } else {
      run.record.arguments[name] = value;
    }
  }
  return {};
}

/// A recursion would wait for itself.
bool MustTakeTurns(const RunState& run) {
  for (const RunState* above = run.parent.get(); above != nullptr; above = above->parent.get()) {
    if (&above->pipeline == &run.pipeline) return false;
  }
  return run.pipeline.concurrency > 0;
}

}  // namespace

RunState::RunState(Engine& shared, const Launch& launch, std::shared_ptr<const RunState> caller)
    : engine(shared),
      pipeline(*launch.pipeline),
      parent(std::move(caller)),
      earlier(launch.earlier),
      depth(parent ? parent->depth + 1 : 0),
      record{.id = launch.id.empty() ? NewGuid() : launch.id,
             .pipeline = pipeline.name,
             .parent = parent ? &parent->record : nullptr},
      variables(pipeline.variables) {
  record.group_id = earlier ? earlier->group_id : record.id;
  // Paths are often made from its times, so a rerun keeps it.
  Invocation& trigger = record.trigger = earlier ? earlier->trigger : launch.trigger;
  if (parent) trigger.type = trigger.name = "PipelineActivity";
  if (parent || trigger.id.empty()) trigger.id = parent ? parent->record.id : record.group_id;
  if (trigger.time.empty()) {
    trigger.time = IsoTimestamp(ToMoment(engine.project.fixed_time.value_or(record.period.start)));
  }
}

Result<std::shared_ptr<RunState>> RunState::Create(Engine& engine, const Launch& launch,
                                                   std::shared_ptr<const RunState> parent) {
  auto run = std::make_shared<RunState>(engine, launch, std::move(parent));
  Json values = HAUL_TRY(
      BindPipelineParameters(run->pipeline.parameters, launch.arguments, engine.options.secrets));
  HAUL_TRY(RecordParameters(launch, values, *run));
  run->scope = ScopeOf(engine.project, run->pipeline, std::move(values), &run->record);
  run->scope.variable = std::bind_front(&Variables::Get, &run->variables);
  return run;
}

Result<> RunState::Run(const Cancellation& cancellation) {
  std::optional<Turns::Place> place;
  if (MustTakeTurns(*this)) {
    if (!place.emplace(engine.options.commons.turns, pipeline.name, pipeline.concurrency).IsDue()) {
      record.status = Status::kQueued;
    }
  }
  engine.Tell(&Observer::PipelineStarted, record);
  if (place && record.status == Status::kQueued) {
    place->Await(cancellation);
    record.status = Status::kInProgress;
    engine.Tell(&Observer::PipelineLeftQueue, record);
  }
  ActivityResults results;
  Result<> done =
      RunBody(pipeline.body, {.run = *this,
                              .results = results,
                              .cancellation = cancellation,
                              .container_id = record.caller_id,
                              .reusable = earlier ? Reusable::kSuccesses : Reusable::kNothing});
  record.period.End();
  record.status = done ? Status::kSucceeded : Status::kFailed;
  if (!done && done.error().fault == Fault::kCancelled) {
    record.status = Status::kCancelled;
    record.message = "The run was cancelled.";
  } else if (!done) {
    record.message = engine.options.secrets.Redact(done.error().message);
  }
  engine.Tell(&Observer::PipelineEnded, record);
  return done;
}

Result<> RunBody(const Body& body, const Position& position) {
  return Schedule(body, position.run.engine.threads, position.cancellation,
                  [&](const Activity& activity, bool is_due, bool follows_new) {
                    return SettleActivity(activity, position, is_due, follows_new);
                  });
}

Result<PipelineRun> RunPipeline(const Project& project, const Launch& launch,
                                const RunOptions& options) {
  Engine engine{.project = project, .options = options};
  const std::shared_ptr<RunState> run = HAUL_TRY(RunState::Create(engine, launch, nullptr));
  std::ignore = run->Run(options.cancellation);
  engine.unawaited_runs.Join();
  PipelineRun record = run->record;
  if (engine.has_gone_too_deep && record.status == Status::kSucceeded) {
    record.status = Status::kFailed;
    record.message = "The pipelines that it started ran each other without end.";
  }
  return record;
}

}  // namespace haul
