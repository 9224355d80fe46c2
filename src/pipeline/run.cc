#include "pipeline/run.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "copy/copy.h"

namespace haul {
namespace {

constexpr std::size_t kIoThreadsPerCore = 2;

Status StatusOf(const CopyReport& report) {
  if (!report.error) return Status::kSucceeded;
  if (report.error->fault == Fault::kCancelled) return Status::kCancelled;
  return report.error->fault == Fault::kTimedOut ? Status::kTimedOut : Status::kFailed;
}

class Runner {
 public:
  Runner(const Pipeline& pipeline, const RunOptions& options)
      : pipeline_(pipeline),
        options_(options),
        workers_(WorkerPool::AvailableCores()),
        io_workers_(kIoThreadsPerCore * workers_.size()) {}

  PipelineRun Run() {
    for (const Activity& activity : pipeline_.activities) {
      const Status status =
          IsDue(activity) ? RunActivity(activity) : Record({.activity = &activity});
      if (status == Status::kCancelled) return Conclude(status, "The run was cancelled.");
      outcomes_.push_back(status == Status::kTimedOut ? Status::kFailed : status);
    }
    const Activity* failed = DecisiveFailure();
    if (failed == nullptr) return Conclude(Status::kSucceeded, "");
    const auto& runs = run_.activity_runs;
    const std::optional<Error>& error =
        std::ranges::find_last(runs, failed, &ActivityRun::activity).front().report.error;
    return Conclude(Status::kFailed, fmt::format("Operation on target {} failed: {}", failed->name,
                                                 error ? ErrorChain(*error)
                                                       : "it is inactive, and marked as failed."));
  }

 private:
  [[nodiscard]] bool IsDue(const Activity& activity) const {
    return std::ranges::all_of(activity.dependencies, [&](const Dependency& dependency) {
      return std::ranges::contains(dependency.statuses, outcomes_[dependency.activity]);
    });
  }

  Status RunActivity(const Activity& activity) {
    if (!activity.copy) {
      Record({.activity = &activity, .status = Status::kInactive});
      return activity.status_if_inactive;
    }
    for (std::int64_t retries_left = activity.policy.retries;; --retries_left) {
      const std::string id = NewGuid();
      CopyReport report = RunCopy(*activity.copy, ContextFor(activity, id));
      const Status status = Record({.activity = &activity,
                                    .id = id,
                                    .status = StatusOf(report),
                                    .report = std::move(report)});
      if (status == Status::kSucceeded || status == Status::kCancelled || retries_left == 0) {
        return status;
      }
      if (!options_.cancellation.Sleep(activity.policy.retry_interval)) return Status::kCancelled;
    }
  }

  CopyContext ContextFor(const Activity& activity, const std::string& id) {
    return {.workers = workers_,
            .io_workers = io_workers_,
            .secrets = options_.secrets,
            .cancellation = options_.cancellation.WithTimeout(activity.policy.timeout),
            .run = {.pipeline_name = pipeline_.name,
                    .pipeline_run_id = pipeline_.run_id,
                    .activity_name = activity.name,
                    .activity_run_id = id},
            .state_folder = options_.state_folder,
            .on_progress = std::bind_front(options_.on_progress, std::cref(activity))};
  }

  Status Record(ActivityRun run) {
    if (run.id.empty()) run.id = NewGuid();
    options_.on_finished(run_.activity_runs.emplace_back(std::move(run)));
    return run_.activity_runs.back().status;
  }

  /// ADF's rule: the activities on which nothing depends decide, and for a skipped one its parents.
  [[nodiscard]] const Activity* DecisiveFailure() const {
    const std::vector<Activity>& activities = pipeline_.activities;
    std::vector<bool> has_dependents(activities.size());
    std::vector<bool> is_exposed(activities.size());
    const Activity* first = nullptr;
    for (std::size_t i = activities.size(); i-- > 0;) {
      const bool decides = !has_dependents[i] || is_exposed[i];
      if (decides && outcomes_[i] == Status::kFailed) first = &activities[i];
      for (const Dependency& dependency : activities[i].dependencies) {
        has_dependents[dependency.activity] = true;
        if (decides && outcomes_[i] == Status::kSkipped) is_exposed[dependency.activity] = true;
      }
    }
    return first;
  }

  PipelineRun Conclude(Status status, std::string message) {
    run_.status = status;
    run_.message = std::move(message);
    run_.duration = std::chrono::system_clock::now() - run_.start;
    return std::move(run_);
  }

  const Pipeline& pipeline_;
  const RunOptions& options_;
  WorkerPool workers_;
  WorkerPool io_workers_;
  PipelineRun run_;
  std::vector<Status> outcomes_;  // As dependencies see them.
};

}  // namespace

PipelineRun RunPipeline(const Pipeline& pipeline, const RunOptions& options) {
  return Runner(pipeline, options).Run();
}

}  // namespace haul
