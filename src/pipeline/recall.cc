#include "pipeline/recall.h"

#include <algorithm>

#include "base/text.h"

namespace haul {
namespace {

using Kind = Reference::Kind;

bool IsTo(const Reference& reference, Kind kind, const std::string& name) {
  return reference.kind == kind &&
         (reference.name.empty() || EqualsIgnoringCase(reference.name, name));
}

/// Whether it, or any activity inside it, reads a parameter whose value is not the earlier one.
bool ReadsChangedParameter(const Activity& activity, const RunState& run) {
  for (const auto& [name, value] : run.record.parameters.items()) {
    if (run.earlier->parameters.value(name, Json()) == value) continue;
    const auto reads_it = [&](const Use& use) {
      return IsTo(use.reference, Kind::kParameter, name);
    };
    bool is_read = std::ranges::any_of(activity.uses, reads_it);
    for (const Body& body : activity.bodies) {
      ForAllIn(body, [&](const Activity& inner) {
        is_read |= std::ranges::any_of(inner.uses, reads_it);
      });
    }
    if (is_read) return true;
  }
  return false;
}

/// Tries each read of the activity on the output that the history has.
bool LacksOutput(const Activity& activity, const Json& output, const Pipeline& pipeline) {
  Value result =
      std::make_shared<const Json>(Json{{"Output", output}, {"Status", ""}, {"Error", nullptr}});
  const Scope scope = {.activity = [&](std::string_view /*name*/) { return result; }};
  SecretSources only_this;
  only_this.Add(Kind::kActivity, activity.name);
  bool lacks = false;
  ForAllIn(pipeline.body, [&](const Activity& reader) {
    for (const Use& use : reader.uses) {
      if (!only_this.Has(use.reference)) continue;
      const Result<Json> value = Evaluate(use.reference.expression, scope);
      lacks |= output.contains("SecureOutput") || !value || Dump(*value).contains(Secrets::kMask);
    }
  });
  return lacks;
}

}  // namespace

Result<Recollection> Recall(const Activity& activity, const std::string& place,
                            const Position& position) {
  const RunState& run = position.run;
  const auto found = run.earlier->activities.find(place);
  if (found == run.earlier->activities.end()) return Recollection();
  const EarlierActivity& earlier = found->second;
  Recollection recall{.earlier = &earlier};
  const bool has_failed = earlier.status == Status::kFailed || earlier.status == Status::kTimedOut;
  recall.stands = (earlier.status == Status::kSucceeded ||
                   (has_failed && position.reusable == Reusable::kEverything)) &&
                  !ReadsChangedParameter(activity, run);
  if (!recall.stands) return recall;
  if (!has_failed && earlier.output.contains("pipelineRunId")) {
    const std::shared_ptr<const EarlierRun> child = HAUL_TRY(run.earlier->child_at(place));
    recall.resumes_child = child && child->status != Status::kSucceeded;
    recall.stands = !recall.resumes_child;
  }
  recall.lacks_output =
      !earlier.is_output_whole && LacksOutput(activity, earlier.output, run.pipeline);
  return recall;
}

bool MayRepeat(const Activity& activity, const Task& task, const RunOptions& options) {
  const auto only_reads = [](const Effect& effect) {
    return effect.verb == Effect::Verb::kReads ||
           (effect.verb == Effect::Verb::kCalls && effect.object.starts_with("GET "));
  };
  return (!task.call && std::ranges::all_of(task.effects, only_reads)) ||
         std::ranges::any_of(options.repeatable,
                             [&](auto& name) { return EqualsIgnoringCase(name, activity.name); });
}

}  // namespace haul
