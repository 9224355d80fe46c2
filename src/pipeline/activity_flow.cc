#include "pipeline/activity_flow.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace haul {

Result<Node> ActivityFlow::Evaluate(const Node& property, const Value& item) const {
  Scope scope = attempt_.scope;
  if (item) scope.item = item;
  return property.Resolved(scope);
}

Result<> ActivityFlow::RunBody(std::size_t body) {
  return haul::RunBody(attempt_.activity.bodies.at(body), Inside(attempt_.position.results));
}

Result<> ActivityFlow::RunIteration(std::size_t number, const Value& item,
                                    const Cancellation& cancellation) {
  ActivityResults own(&attempt_.position.results);
  Position position = Inside(item ? own : attempt_.position.results);
  position.cancellation = cancellation;
  position.iteration += fmt::format("{}{}[{}]", position.iteration.empty() ? "" : "/",
                                    attempt_.activity.name, number);
  if (item) {
    position.item = item;
    position.is_item_secret = attempt_.handles_secret;
  }
  return haul::RunBody(attempt_.activity.bodies.at(0), position);
}

void ActivityFlow::InParallel(std::size_t width, const std::function<void()>& work) {
  // Where nothing waits, threads gain nothing, and one keeps AppendVariable in the items' order.
  if (attempt_.activity.is_instant) width = 1;
  Crew crew(run_.engine.threads);
  for (std::size_t started = 1; started < width && crew.TryStart(work);) ++started;
  work();
}

Outcome ActivityFlow::RunPipeline(const PipelineCall& call, bool waits) {
  const Result<std::shared_ptr<RunState>> created = CreateChild(call);
  if (!created) return {.error = created.error()};
  RunState& child = **created;
  Outcome outcome{
      .output = {{"pipelineName", child.pipeline.name}, {"pipelineRunId", child.record.id}}};
  if (!waits) {
    const auto run = [owned = *created] {
      std::ignore = owned->Run(owned->engine.options.cancellation);
    };
    if (!run_.engine.unawaited_runs.TryStart(run)) run();
    return outcome;
  }
  child.record.caller_id = attempt_.record.id;
  if (const Result<> done = child.Run(attempt_.cancellation); !done) outcome.error = done.error();
  if (!child.return_value.is_null()) {
    outcome.output["pipelineReturnValue"] = std::move(child.return_value);
  }
  has_secret_output_ = child.is_return_value_secret;
  return outcome;
}

void ActivityFlow::SetVariable(const std::string& name, Json value) {
  if (attempt_.handles_secret) run_.secret_sources.Add(Reference::Kind::kVariable, name);
  run_.variables.Set(name, std::move(value));
}

void ActivityFlow::AppendToVariable(const std::string& name, Json value) {
  if (attempt_.handles_secret) run_.secret_sources.Add(Reference::Kind::kVariable, name);
  run_.variables.Append(name, std::move(value));
}

void ActivityFlow::SetReturnValue(Json value) {
  const std::scoped_lock lock(run_.return_mutex);
  run_.return_value = std::move(value);
  run_.is_return_value_secret = attempt_.handles_secret;
}

Position ActivityFlow::Inside(ActivityResults& results) const {
  const Position& outer = attempt_.position;
  return {.run = run_,
          .results = results,
          .cancellation = attempt_.cancellation,
          .item = outer.item,
          .is_item_secret = outer.is_item_secret,
          .iteration = outer.iteration,
          .container_id = attempt_.record.id,
          .reusable = attempt_.reusable};
}

Result<std::shared_ptr<RunState>> ActivityFlow::CreateChild(const PipelineCall& call) const {
  Engine& engine = run_.engine;
  // Once one branch has hit the limit all calls fail, or a recursion that forks would go on for
  // ever.
  if (run_.depth == kMaxCallDepth) engine.has_gone_too_deep = true;
  if (engine.has_gone_too_deep) {
    return attempt_.activity.node.Invalid(
        fmt::format("pipelines run each other more than {} deep", kMaxCallDepth),
        "Look for a recursion that never ends.");
  }
  Launch launch{
      .pipeline = HAUL_TRY(engine.project.Find(call.pipeline, attempt_.activity.node.where())),
      .arguments = call.arguments};
  if (!launch.pipeline->problems.empty()) return Fail(launch.pipeline->problems[0]);

  const Node reported = Node(attempt_.record.input, "")["parameters"];
  for (const std::string& name : KeysOf(call.arguments.json())) {
    if (reported[name].json() != call.arguments[name].json())
      launch.secret_arguments.push_back(name);
  }
  const std::string place = attempt_.record.Place();
  if (attempt_.reusable != Reusable::kNothing)
    launch.earlier = HAUL_TRY(run_.earlier->child_at(place));
  std::shared_ptr<RunState> child =
      HAUL_TRY(RunState::Create(engine, launch, run_.shared_from_this()));
  child->record.place = place;
  return child;
}

}  // namespace haul
