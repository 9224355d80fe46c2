#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>

#include "history/history.h"
#include "pipeline/run.h"
#include "server/live_factory.h"
#include "server/meter.h"

namespace haul {

struct RunRequest {
  std::string pipeline;
  Json arguments = Json::object();
  std::string id;  ///< For the run, if it must be known beforehand.
  Invocation trigger;

  std::string reference_id;  ///< Of a run whose arguments it takes.
  bool is_recovery = false;  ///< Of that run. Unless one of the next two says more, all runs again.
  bool starts_from_failure = false;
  std::string start_activity;
};

/// Runs pipelines side by side, each on a thread that mostly waits. Any thread may use it.
class Runner {
 public:
  static constexpr std::size_t kMostRuns = 1000;

  /// `start` tells the history where the factory is.
  Runner(LiveFactory& factory, History& history, Json start, std::filesystem::path state_folder);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() { Drain(); }

  /// Returns the run's id once the history has it. Fails with kIo if it cannot start for now.
  Result<std::string> Start(RunRequest request);

  /// False if this process is not running it, or only as part of another.
  bool Cancel(const std::string& id);

  [[nodiscard]] bool IsCancelling(const std::string& id) const;
  [[nodiscard]] bool IsRunning(const std::string& id) const;
  [[nodiscard]] std::size_t size() const;

  /// Returns when a run has ended since the last call, or after `patience`.
  void AwaitAnEnd(std::chrono::milliseconds patience);

  /// Starts no more, and waits for all that run.
  void Drain();

  [[nodiscard]] History& history() const { return history_; }
  [[nodiscard]] Meter& meter() { return meter_; }
  [[nodiscard]] std::string factory_path() const { return start_.value("factory", ""); }

 private:
  struct Job;

  Result<> Recall(RunRequest& request, Launch& launch);
  Result<> Admit(Job& job);
  void Work(std::unique_ptr<Job> job);

  LiveFactory& factory_;
  History& history_;
  const Json start_;
  const std::filesystem::path state_folder_;
  Commons commons_;
  Meter meter_;

  struct Active {
    std::stop_source stop;
    std::string group_id;
  };
  mutable std::mutex mutex_;
  std::condition_variable ended_;
  std::map<std::string, Active> active_;
  bool has_ended_one_ = false;
  bool is_draining_ = false;
};

}  // namespace haul
