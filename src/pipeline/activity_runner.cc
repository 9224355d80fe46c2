#include "pipeline/activity_runner.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "pipeline/activity_flow.h"
#include "pipeline/prepare.h"
#include "pipeline/recall.h"
#include "pipeline/system_values.h"

namespace haul {
namespace {

Status StatusOf(const Outcome& outcome) {
  if (!outcome.error) return Status::kSucceeded;
  if (outcome.error->fault == Fault::kCancelled) return Status::kCancelled;
  return outcome.error->fault == Fault::kTimedOut ? Status::kTimedOut : Status::kFailed;
}

/// Makes a message fit to be told, with `mark` for its quotes.
using Tell = std::function<std::string(const std::string& message, char mark)>;

Json ErrorOf(const Outcome& outcome, const std::string& target, const Tell& tell) {
  if (!outcome.error) return nullptr;
  const Error& error = *outcome.error;
  std::string message = error.code == kInnerFailure ? error.message : outcome.error_message;
  if (message.empty()) message = error.Describe();
  // Handlers put it into JSON text with concat(). A Fail's message is its author's.
  if (message != error.message) message = tell(message, '\'');
  return {{"errorCode", outcome.error_code.empty() ? error.code : outcome.error_code},
          {"message", message},
          {"failureType", error.fault == Fault::kInternal ? "SystemError" : "UserError"},
          {"target", target},
          {"details", Json::array()}};
}

class ActivityRunner {
 public:
  ActivityRunner(const Activity& activity, const Position& position)
      : activity_(activity),
        position_(position),
        run_(position.run),
        engine_(run_.engine),
        secrets_(engine_.options.secrets),
        record_{.run = &run_.record,
                .id = NewGuid(),
                .name = activity.name,
                .type = activity.type,
                .container_id = position.container_id,
                .iteration = position.iteration,
                .is_instant = activity.is_instant} {
    position.results.SkipAllInside(activity);
  }

  Ending Pass(Status status) {
    record_.status = status;
    record_.is_instant = true;
    position_.results.Set(activity_.name, ResultOf(record_, std::nullopt));
    engine_.Tell(&Observer::ActivityEnded, record_);
    if (status == Status::kSkipped) return {};
    return {.status = activity_.inactive_mark.value_or(status),
            .message = "it is inactive, and marked as failed."};
  }

  Ending Run(bool may_reuse) {
    scope_ = run_.scope;
    scope_.item = position_.item;
    scope_.activity = std::bind_front(&ActivityResults::Get, &position_.results);
    if (activity_.stand_in.exists()) {
      record_.stand_in = activity_.stand_in["command"].exists() ? "command" : "output";
    }
    Result<Ending> ending = PrepareAndRun(may_reuse);
    if (ending) return *std::move(ending);
    record_.is_instant = true;
    record_.is_reused = recall_.stands = false;
    return Conclude({.output = nullptr, .error = ending.error()});
  }

 private:
  /// What it did to the run must be done again, even where its result stands.
  [[nodiscard]] bool IsReenacted() const {
    return activity_.is_instant || !activity_.bodies.empty();
  }

  Result<Ending> PrepareAndRun(bool may_reuse) {
    if (may_reuse) {
      recall_ = HAUL_TRY(Recall(activity_, record_.Place(), position_));
      record_.is_reused = recall_.stands;
    }
    const bool is_restorable = recall_.stands && !IsReenacted();
    if (is_restorable && !recall_.lacks_output) return Restore();
    NoteSecrets();
    policy_ = HAUL_TRY(Policy::Of(activity_, scope_));
    const bool has_input = record_.is_reused && IsReenacted() && recall_.earlier->is_input_whole;
    const Node input = has_input
                           ? Node(recall_.earlier->input, activity_.node["typeProperties"].where())
                           : HAUL_TRY(InputOf(activity_, scope_));
    attempt_cancellation_.Set(position_.cancellation);
    const Surroundings surroundings = engine_.project.With(scope_, secrets_, attempt_cancellation_);
    const Request request = {.activity = activity_.node,
                             .properties = input,
                             .surroundings = surroundings,
                             .variables = run_.pipeline.variables};
    const Result<Task> prepared = Prepare(activity_, request);
    RecordInput(input.json());  // Only now are all the secrets in it known.
    if (!prepared) return Fail(prepared.error());
    if (is_restorable && !MayRepeat(activity_, *prepared, engine_.options)) return Restore();
    if (is_restorable) record_.is_reused = false;

    for (std::int64_t retries_left = activity_.bodies.empty() ? policy_.retries : 0;;
         --retries_left) {
      Ending ending = Attempt(*prepared);
      if (ending.status != Status::kFailed || retries_left == 0) return ending;
      if (!position_.cancellation.Sleep(policy_.retry_interval))
        return Ending{.status = Status::kCancelled};
      record_.id = NewGuid();
      record_.status = Status::kInProgress;
      record_.period = {};
      record_.output = record_.error = nullptr;
    }
  }

  void NoteSecrets() {
    for (const Use& use : activity_.uses) {
      const bool is_item = use.reference.kind == Reference::Kind::kItem;
      if (is_item ? position_.is_item_secret : run_.secret_sources.Has(use.reference)) {
        secret_uses_.push_back(&use);
      }
    }
    NoteSecretValues(secret_uses_, scope_, own_secrets_, secrets_);
  }

  void RecordInput(const Json& input) {
    NoteSecureStrings(input, secrets_);
    record_.input = policy_.hides_input ? Json{{"SecureInput", Secrets::kMask}} : input;
    if (!secret_uses_.empty() && !policy_.hides_input) {
      MaskSecretParts(activity_.node["typeProperties"].json(), secret_uses_, record_.input);
    }
    const bool is_redacted = secrets_.RedactAll(record_.input);
    record_.is_input_whole = !is_redacted && secret_uses_.empty() && !policy_.hides_input;
  }

  [[nodiscard]] Reusable ReusableInside(const Task& task) const {
    if (record_.is_reused) return Reusable::kEverything;
    // Iterations are known by their numbers, so the items must surely be the same.
    const bool is_as_before =
        recall_.earlier != nullptr && recall_.earlier->input == record_.input &&
        (record_.is_input_whole || activity_.nesting() != Nesting::kForEachItem);
    return is_as_before && (task.call || !activity_.bodies.empty()) ? Reusable::kSuccesses
                                                                    : Reusable::kNothing;
  }

  Ending Attempt(const Task& task) {
    if (!record_.is_instant) engine_.Tell(&Observer::ActivityStarted, record_);
    const Cancellation cancellation = policy_.timeout
                                          ? position_.cancellation.WithTimeout(*policy_.timeout)
                                          : position_.cancellation;
    attempt_cancellation_.Set(cancellation);
    const bool handles_secret =
        !secret_uses_.empty() || policy_.hides_input || policy_.hides_output;
    ActivityFlow flow({.activity = activity_,
                       .record = record_,
                       .position = position_,
                       .scope = scope_,
                       .cancellation = cancellation,
                       .reusable = ReusableInside(task),
                       .handles_secret = handles_secret});
    const CopyContext context = {.workers = engine_.options.commons.workers,
                                 .io_workers = engine_.options.commons.io_workers,
                                 .secrets = secrets_,
                                 .cancellation = cancellation,
                                 .run = {.pipeline_name = run_.pipeline.name,
                                         .pipeline_run_id = run_.record.id,
                                         .activity_name = activity_.name,
                                         .activity_run_id = record_.id},
                                 .state_folder = engine_.options.state_folder,
                                 .on_progress = [&](const Progress& made) {
                                   engine_.Tell(&Observer::Progressed, record_, made);
                                 }};
    Outcome outcome = task.run({context, flow});
    // The output of an instant activity is made of its input, as a fixed one is of its expressions.
    const bool echoes =
        (activity_.is_instant && activity_.bodies.empty()) || record_.stand_in == "output";
    policy_.hides_output |= flow.has_secret_output() || (handles_secret && echoes);
    return Conclude(std::move(outcome));
  }

  Ending Conclude(Outcome outcome) {
    record_.period.End();
    record_.status = StatusOf(outcome);
    RecordOutcome(outcome);
    if (policy_.hides_output) run_.secret_sources.Add(Reference::Kind::kActivity, activity_.name);
    position_.results.Set(activity_.name, ResultOf(record_, std::move(outcome.output)));
    Ending ending = End();
    outcome.on_recorded();
    return ending;
  }

  void RecordOutcome(const Outcome& outcome) {
    // Messages quote values, which may be made from a secret.
    const bool hides_values = policy_.hides_output || !secret_uses_.empty();
    const auto tell = [&](const std::string& message, char mark) {
      const std::string redacted = secrets_.Redact(own_secrets_.Redact(message));
      return hides_values || mark != '"' ? Requote(redacted, hides_values, mark) : redacted;
    };
    const auto redact = std::bind_back(tell, '"');
    record_.output = policy_.hides_output ? Json{{"SecureOutput", Secrets::kMask}} : outcome.output;
    record_.error = ErrorOf(outcome, activity_.name, tell);
    record_.is_output_whole = !policy_.hides_output;
    for (const Secrets* secrets : {&own_secrets_, &secrets_}) {
      record_.is_output_whole &= !secrets->RedactAll(record_.output);
      secrets->RedactAll(record_.error);
    }
    record_.figures = policy_.hides_output ? "" : outcome.figures;
    record_.notices.clear();
    std::ranges::transform(outcome.notices, std::back_inserter(record_.notices), redact);
    const bool has_cause = outcome.error && outcome.error->code != kInnerFailure &&
                           record_.status != Status::kCancelled;
    record_.cause = has_cause ? redact(outcome.error->code + ": " + outcome.error->Describe()) : "";
  }

  Ending Restore() {
    record_.is_instant = true;
    record_.status = recall_.earlier->status;
    record_.input = recall_.earlier->input;
    record_.output = recall_.earlier->output;
    record_.error = recall_.earlier->error;
    record_.is_input_whole = recall_.earlier->is_input_whole;
    record_.is_output_whole = recall_.earlier->is_output_whole;
    position_.results.Set(
        activity_.name,
        ResultOf(record_, recall_.lacks_output ? std::nullopt : std::optional(record_.output)));
    if (recall_.lacks_output) {
      record_.notices.push_back(
          fmt::format("warning: History lacks its secret output, so what reads that will fail. If "
                      "it does no harm to repeat it, rerun with --again {}.",
                      Quote(activity_.name)));
    }
    return End();
  }

  Ending End() {
    engine_.Tell(&Observer::ActivityEnded, record_);
    const Json* message = FindMember(record_.error, "message");
    return {.status = record_.status == Status::kTimedOut ? Status::kFailed : record_.status,
            .message = message != nullptr ? ToText(*message) : "",
            .is_new = !recall_.stands && !recall_.resumes_child};
  }

  const Activity& activity_;
  const Position& position_;
  RunState& run_;
  Engine& engine_;
  Secrets& secrets_;

  ActivityRun record_;
  Scope scope_;
  Policy policy_;
  AttemptCancellation attempt_cancellation_;
  Recollection recall_;
  std::vector<const Use*> secret_uses_;
  Secrets own_secrets_;
};

}  // namespace

Ending SettleActivity(const Activity& activity, const Position& position, bool is_due,
                      bool follows_new) {
  ActivityRunner runner(activity, position);
  if (is_due && !activity.inactive_mark) {
    return runner.Run(position.reusable != Reusable::kNothing && !follows_new);
  }
  Ending ending = runner.Pass(is_due ? Status::kInactive : Status::kSkipped);
  ending.is_new = follows_new;
  return ending;
}

}  // namespace haul
