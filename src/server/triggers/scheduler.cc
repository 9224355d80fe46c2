#include "server/triggers/scheduler.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "factory/definition_file.h"
#include "server/triggers/occasions.h"

namespace haul {
namespace {

constexpr std::chrono::milliseconds kTickPeriod(500);
constexpr int kRunsShownAhead = 5;

}  // namespace

Second Scheduler::Now() const {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()) +
         options_.clock_shift;
}

void Scheduler::Run(const Cancellation& cancellation) {
  for (; cancellation.Check(); runner_.AwaitAnEnd(kTickPeriod)) {
    const std::scoped_lock lock(mutex_);
    Note("", Tick());
  }
}

void Scheduler::Note(const std::string& name, const Result<>& outcome) {
  const std::string problem = outcome ? "" : outcome.error().Describe();
  if (problem == std::exchange(problems_[name], problem) || outcome) return;
  options_.warn(name.empty() ? problem : fmt::format("Trigger {}: {}", Quote(name), problem));
}

Result<> Scheduler::Refresh() {
  const SharedProject project = HAUL_TRY(factory_.Current());
  if (project == project_) return {};
  triggers_.clear();
  for (const std::string& name : project->factory.Names(Resource::kTrigger)) {
    const Result<Definition> definition = project->factory.Find(Resource::kTrigger, name, "");
    triggers_.emplace(
        name, definition.and_then(std::bind_back(Trigger::Read, std::cref(project->factory))));
    if (!definition) continue;
    const std::string defined =
        definition->properties["runtimeState"].TextOr("Stopped").value_or("");
    Standing standing = HAUL_TRY(ledger_.StandingOf(name));
    if (defined == std::exchange(standing.defined_state, defined)) continue;
    HAUL_TRY(Switch(name, standing, EqualsIgnoringCase(defined, "Started")));
  }
  project_ = project;
  return {};
}

/// Only windows make up for the time that a trigger was stopped.
Result<> Scheduler::Switch(const std::string& name, Standing standing, bool is_started) {
  const Result<Trigger>& trigger = triggers_.at(name);
  if (!standing.is_started && trigger && trigger->type != Trigger::Type::kWindows)
    standing.cursor.reset();
  standing.is_started = is_started;
  return ledger_.Set(name, standing);
}

Result<> Scheduler::Tick() {
  HAUL_TRY(Refresh());
  for (Firing& firing : HAUL_TRY(ledger_.Running())) {
    if (!runner_.IsRunning(firing.run_id)) HAUL_TRY(Settle(std::move(firing)));
  }
  for (const auto& [name, trigger] : triggers_) {
    if (!HAUL_TRY(ledger_.StandingOf(name)).is_started) continue;
    const Result<> advanced = trigger.and_then(std::bind_front(&Scheduler::Advance, this));
    // The watcher has its own to say of a trigger on files.
    if (!advanced || trigger->type != Trigger::Type::kFiles) Note(name, advanced);
  }
  if (Now() < next_pruning_) return {};
  next_pruning_ = Now() + std::chrono::hours(1);
  HAUL_TRY(ledger_.Prune(Now() - History::kRetention));
  return runner_.history().Prune();
}

Result<> Scheduler::Advance(const Trigger& trigger) {
  if (trigger.type == Trigger::Type::kSchedule) HAUL_TRY(FireSchedule(trigger, Now(), ledger_));
  if (trigger.type == Trigger::Type::kWindows) HAUL_TRY(FireWindows(trigger, Now(), ledger_));
  const std::vector<Firing> firings = HAUL_TRY(ledger_.Unfinished(trigger.name));
  std::int64_t running = std::ranges::count(firings, Firing::kRunning, &Firing::status);
  for (const Firing& firing : firings) {
    if (running >= trigger.most_at_once) break;
    if (!HAUL_TRY(IsReady(trigger, firing))) continue;
    if (!HAUL_TRY(Launch(trigger, firing))) break;
    ++running;
  }
  return {};
}

Result<bool> Scheduler::IsReady(const Trigger& trigger, const Firing& firing) {
  if (firing.status != Firing::kWaiting || firing.not_before > Now()) return false;
  for (const auto& [name, offset, size] : trigger.dependencies) {
    const Trigger other = HAUL_TRY(triggers_.at(name));
    if (other.type != Trigger::Type::kWindows) {
      return Node().Invalid(fmt::format("it depends on {}, which has no windows", Quote(name)));
    }
    const Second begin = firing.begin + offset;
    Second end = begin + (size.count() > 0 ? size : firing.end - firing.begin);
    if (name == trigger.name) end = std::min(end, firing.begin);
    if (end <= other.recurrence.start()) continue;
    const std::optional<Second> reached = HAUL_TRY(ledger_.StandingOf(name)).cursor;
    if (reached < end || !HAUL_TRY(ledger_.HasSucceeded(name, begin, end))) return false;
  }
  return true;
}

/// False if the runner has no room for now.
Result<bool> Scheduler::Launch(const Trigger& trigger, Firing firing) {
  if (runner_.size() >= Runner::kMostRuns) return false;
  // A run that starts unnoted would start again after a crash.
  firing.status = Firing::kRunning;
  firing.run_id = NewGuid();
  HAUL_TRY(ledger_.Save(firing));
  const auto start = [&]() -> Result<std::string> {
    if (firing.call >= trigger.calls.size() ||
        trigger.calls[firing.call].pipeline != firing.pipeline) {
      return Node().Invalid("the trigger no longer runs " + Quote(firing.pipeline));
    }
    const Scope scope = {.trigger =
                             std::make_shared<const Json>(firing.invocation.ForExpressions())};
    const Node arguments = HAUL_TRY(trigger.calls[firing.call].parameters.Resolved(scope));
    return runner_.Start({.pipeline = firing.pipeline,
                          .arguments = arguments.exists() ? arguments.json() : Json::object(),
                          .id = firing.run_id,
                          .trigger = firing.invocation,
                          .reference_id = firing.resumes,
                          .is_recovery = true,
                          .starts_from_failure = true});
  };
  const Result<std::string> started = start();
  if (started || started.error().fault == Fault::kIo) return started.has_value();
  options_.warn(fmt::format("Trigger {}: {}", Quote(trigger.name), started.error().Describe()));
  firing.run_id.clear();
  HAUL_TRY(CountFailure(std::move(firing), started.error().Describe()));
  return true;
}

Result<> Scheduler::Settle(Firing firing) {
  History& history = runner_.history();
  const Result<History::StoredRun> first = history.Find(firing.run_id);
  if (!first && first.error().fault == Fault::kIo) return Fail(first.error());
  firing.status = Firing::kWaiting;
  if (!first) return ledger_.Save(firing);  // It never began.
  // Someone may have rerun it while no server ran.
  const Json run = HAUL_TRY(history.LastOfGroup(*first)).run;
  const std::string status = run.value("status", "");
  if (IsUnfinished(run)) return {};
  firing.run_id = run.value("runId", "");
  if (status == StatusName(Status::kFailed))
    return CountFailure(std::move(firing), run.value("message", ""));
  if (status == StatusName(Status::kInterrupted)) {
    firing.resumes = firing.run_id;
  } else {
    firing.status = status;
    firing.message.clear();
  }
  return ledger_.Save(firing);
}

Result<> Scheduler::CountFailure(Firing firing, std::string message) {
  const auto found = triggers_.find(firing.invocation.name);
  const Trigger trigger = found == triggers_.end() ? Trigger() : found->second.value_or(Trigger());
  firing.status =
      ++firing.failures > trigger.retries ? StatusName(Status::kFailed) : Firing::kWaiting;
  firing.not_before = Now() + trigger.retry_interval;
  firing.resumes.clear();
  firing.message = std::move(message);
  return ledger_.Save(firing);
}

void Scheduler::WatchFiles(const Cancellation& cancellation) {
  std::map<std::string, Ledger::Versions> last_listings;
  do {
    std::unique_lock lock(mutex_);
    if (!Refresh()) continue;
    const SharedProject project = project_;
    for (const auto& [name, trigger] : std::map(triggers_)) {
      if (!trigger || trigger->type != Trigger::Type::kFiles ||
          !ledger_.StandingOf(name).value_or(Standing()).is_started) {
        continue;
      }
      lock.unlock();
      const Result<Ledger::Versions> listed = ListFiles(*trigger, *project, cancellation);
      lock.lock();
      if (!cancellation.Check()) return;
      if (!listed) {
        Note(name, Fail(listed.error()));
        continue;
      }
      const Ledger::Versions before = std::exchange(last_listings[name], *listed);
      Note(name, FireFiles(*trigger, before, *listed, Now(), ledger_));
    }
  } while (cancellation.Sleep(options_.poll_period));
}

Result<> Scheduler::SetStarted(const std::string& name, bool is_started) {
  const std::scoped_lock lock(mutex_);
  HAUL_TRY(Refresh());
  const std::string exact = HAUL_TRY(project_->factory.Find(Resource::kTrigger, name, "")).name;
  if (is_started) HAUL_TRY(triggers_.at(exact));
  return Switch(exact, HAUL_TRY(ledger_.StandingOf(exact)), is_started);
}

Result<Json> Scheduler::StateOf(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  HAUL_TRY(Refresh());
  const std::string exact = HAUL_TRY(project_->factory.Find(Resource::kTrigger, name, "")).name;
  const Standing standing = HAUL_TRY(ledger_.StandingOf(exact));
  Json state = {{"runtimeState", standing.is_started ? "Started" : "Stopped"},
                {"haul", Json::object()}};
  const Result<Trigger>& trigger = triggers_.at(exact);
  const std::string problem = trigger ? problems_[exact] : trigger.error().Describe();
  if (!problem.empty()) state["haul"]["problem"] = problem;
  if (trigger && trigger->type == Trigger::Type::kFiles && standing.cursor) {
    state["haul"]["listed"] = TextOf(*standing.cursor);
  }
  if (!trigger || trigger->type != Trigger::Type::kSchedule) return state;
  Json& ahead = state["haul"]["nextRuns"] = Json::array();
  for (std::optional<Second> next = trigger->recurrence.After(Now());
       next && ahead.size() < kRunsShownAhead; next = trigger->recurrence.After(*next)) {
    ahead.push_back(TextOf(*next));
  }
  return state;
}

Result<std::vector<Firing>> Scheduler::Latest(std::int64_t before, std::int64_t most) {
  const std::scoped_lock lock(mutex_);
  return ledger_.Latest(before, most);
}

Result<> Scheduler::Rerun(const std::string& trigger, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  std::optional<Firing> firing = HAUL_TRY(ledger_.Find(id));
  if (!firing || !EqualsIgnoringCase(firing->invocation.name, trigger)) {
    return Fail(
        {.fault = Fault::kNotFound, .code = "NotFound", .message = "there is no such trigger run"});
  }
  if (firing->status == Firing::kRunning) return Node().Invalid("that trigger run has not ended");
  firing->status = Firing::kWaiting;
  firing->failures = 0;
  firing->resumes.clear();
  firing->not_before = Now();
  return ledger_.Save(*firing);
}

}  // namespace haul
