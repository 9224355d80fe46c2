#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "server/runner.h"
#include "server/triggers/ledger.h"
#include "server/triggers/trigger.h"

namespace haul {

/// Fires a factory's triggers, and sees each firing through. Any thread may use it.
class Scheduler {
 public:
  struct Options {
    std::chrono::seconds clock_shift{};
    std::chrono::milliseconds poll_period{};
    std::function<void(const std::string&)> warn;
  };

  Scheduler(LiveFactory& factory, Runner& runner, Ledger ledger, Options options)
      : factory_(factory),
        runner_(runner),
        options_(std::move(options)),
        ledger_(std::move(ledger)) {}

  /// Each goes on until it is cancelled. Stores are slow, so the second has a thread of its own.
  void Run(const Cancellation& cancellation);
  void WatchFiles(const Cancellation& cancellation);

  /// Outranks `runtimeState`, until that changes.
  Result<> SetStarted(const std::string& name, bool is_started);

  /// `runtimeState`, and under `haul` any `problem`, a schedule's `nextRuns`, and when files
  /// were last `listed`.
  Result<Json> StateOf(const std::string& name);

  Result<std::vector<Firing>> Latest(std::int64_t before, std::int64_t most);

  /// Has a firing that has ended run once more.
  Result<> Rerun(const std::string& trigger, const std::string& id);

 private:
  [[nodiscard]] Second Now() const;
  Result<> Refresh();
  Result<> Switch(const std::string& name, Standing standing, bool is_started);
  Result<> Tick();
  Result<> Advance(const Trigger& trigger);
  Result<> Settle(Firing firing);
  Result<> CountFailure(Firing firing, std::string message);
  Result<bool> IsReady(const Trigger& trigger, const Firing& firing);
  Result<bool> Launch(const Trigger& trigger, Firing firing);
  void Note(const std::string& name, const Result<>& outcome);

  LiveFactory& factory_;
  Runner& runner_;
  const Options options_;

  std::mutex mutex_;
  Ledger ledger_;
  SharedProject project_;
  std::map<std::string, Result<Trigger>> triggers_;
  std::map<std::string, std::string> problems_;
  Second next_pruning_;
};

}  // namespace haul
