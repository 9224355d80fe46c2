#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "copy/context.h"
#include "copy/report.h"
#include "pipeline/pipeline.h"

namespace haul {

/// One attempt at an activity.
struct ActivityRun {
  const Activity* activity = nullptr;
  std::string id;
  Status status = Status::kSkipped;
  CopyReport report;
};

struct PipelineRun {
  Status status = Status::kSucceeded;
  std::string message;
  std::chrono::system_clock::time_point start = std::chrono::system_clock::now();
  std::chrono::duration<double> duration{};
  std::vector<ActivityRun> activity_runs;
};

struct RunOptions {
  const Secrets& secrets;
  Cancellation cancellation;
  std::filesystem::path state_folder;
  std::function<void(const Activity&, const Progress&)> on_progress;
  std::function<void(const ActivityRun&)> on_finished;
};

/// Runs the activities one at a time, each on all cores.
PipelineRun RunPipeline(const Pipeline& pipeline, const RunOptions& options);

/// The run in the shapes of ADF's REST API, without secrets.
Json RunToJson(const Pipeline& pipeline, const PipelineRun& run, const Secrets& secrets);

}  // namespace haul
