#pragma once

// What the activities of a run share.

#include <atomic>
#include <mutex>

#include "base/crew.h"
#include "pipeline/memory.h"
#include "pipeline/run.h"
#include "pipeline/secrecy.h"

namespace haul {

/// One for a pipeline's run and all the runs that it starts.
struct Engine {
  static constexpr std::ptrdiff_t kMostWaitingThreads = 1000;

  /// Calls a method of every Observer.
  template <typename Method, typename... Arguments>
  void Tell(Method method, const Arguments&... arguments) {
    const std::scoped_lock lock(observers_mutex);
    for (Observer* observer : options.observers) std::invoke(method, observer, arguments...);
  }

  const Project& project;
  const RunOptions& options;
  std::mutex observers_mutex;
  std::atomic<bool> has_gone_too_deep = false;
  Crew::Allowance threads{kMostWaitingThreads};
  Crew unawaited_runs{threads};
};

/// One run of one pipeline.
struct RunState : std::enable_shared_from_this<RunState> {
  /// Binds the parameters. `parent` is null unless an ExecutePipeline starts it.
  static Result<std::shared_ptr<RunState>> Create(Engine& engine, const Launch& launch,
                                                  std::shared_ptr<const RunState> parent);

  RunState(Engine& shared, const Launch& launch, std::shared_ptr<const RunState> caller);

  /// Runs all its activities, and completes `record`.
  Result<> Run(const Cancellation& cancellation);

  Engine& engine;
  const Pipeline& pipeline;
  const std::shared_ptr<const RunState> parent;
  const std::shared_ptr<const EarlierRun> earlier;
  const int depth;

  PipelineRun record;
  Scope scope;  ///< Without what differs from activity to activity.
  Variables variables;
  SecretSources secret_sources;

  std::mutex return_mutex;
  Json return_value;
  bool is_return_value_secret = false;
};

/// What a rerun may take from the earlier run.
enum class Reusable : std::uint8_t { kNothing, kSuccesses, kEverything };

/// Where in a run a body is.
struct Position {
  RunState& run;
  ActivityResults& results;
  Cancellation cancellation;
  Value item;
  bool is_item_secret = false;
  std::string iteration;
  std::string container_id;
  Reusable reusable = Reusable::kNothing;
};

Result<> RunBody(const Body& body, const Position& position);

}  // namespace haul
