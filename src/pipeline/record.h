#pragma once

// What is told of a run. All of it is free of secrets.

#include <nlohmann/json.hpp>

#include <chrono>
#include <string>
#include <vector>

#include "base/json.h"
#include "copy/context.h"
#include "pipeline/invocation.h"
#include "pipeline/status.h"

namespace haul {

struct Period {
  std::chrono::system_clock::time_point start = std::chrono::system_clock::now();
  std::chrono::duration<double> duration{};

  void End() { duration = std::chrono::system_clock::now() - start; }
  [[nodiscard]] std::string StartText() const;
  [[nodiscard]] std::string EndText() const;
};

struct PipelineRun {
  std::string id;
  std::string group_id;  ///< Shared with its reruns.
  std::string pipeline;
  Invocation trigger;

  const PipelineRun* parent = nullptr;  ///< Only its id and pipeline may be read.
  std::string place;                    ///< In the parent's run.
  std::string caller_id;                ///< Of the activity run that waits for it.

  Json parameters = Json::object();
  Json arguments = Json::object();  ///< Those that were given, unless they are secret.
  std::vector<std::string> secret_arguments;

  Status status = Status::kInProgress;
  std::string message;
  Period period;
};

/// One attempt at an activity.
struct ActivityRun {
  const PipelineRun* run = nullptr;
  std::string id;
  std::string name;
  std::string type;
  std::string container_id;  ///< Of the activity run that it is inside, across pipelines too.
  std::string iteration;     ///< `Outer[2]/Inner[0]`, or empty outside of loops.

  Status status = Status::kInProgress;
  Period period;
  Json input;
  Json output;
  Json error;
  std::string cause;  ///< The error for people, unless that of another activity says it all.
  std::string figures;
  std::vector<std::string> notices;

  std::string stand_in;  ///< `command` or `output`.
  bool is_instant = false;
  bool is_reused = false;  ///< From the run that this one goes on from.
  bool is_input_whole = true;
  bool is_output_whole = true;

  /// The same in a rerun.
  [[nodiscard]] std::string Place() const { return iteration + '/' + type + ':' + name; }
};

/// In the shapes of ADF's REST API, with haul's additions under `haul`.
Json ToJson(const PipelineRun& run);
Json ToJson(const ActivityRun& run);

/// Is told of all that happens, by one thread at a time. An instant activity only ends.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void PipelineStarted(const PipelineRun& /*run*/) {}
  virtual void PipelineLeftQueue(const PipelineRun& /*run*/) {}
  virtual void PipelineEnded(const PipelineRun& /*run*/) {}
  virtual void ActivityStarted(const ActivityRun& /*run*/) {}
  virtual void Progressed(const ActivityRun& /*run*/, const Progress& /*progress*/) {}
  virtual void ActivityEnded(const ActivityRun& /*run*/) {}
};

}  // namespace haul
