#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "pipeline/earlier_run.h"
#include "pipeline/project.h"
#include "pipeline/record.h"
#include "pipeline/turns.h"

namespace haul {

class Cluster;

/// How deep ExecutePipeline may go.
inline constexpr int kMaxCallDepth = 32;

/// What all the runs of a process share.
struct Commons {
  static constexpr std::size_t kIoThreadsPerCore = 2;

  WorkerPool workers{WorkerPool::AvailableCores()};
  WorkerPool io_workers{kIoThreadsPerCore * workers.size()};
  Turns turns;
};

struct RunOptions {
  Commons& commons;
  Secrets& secrets;
  Cancellation cancellation;
  std::filesystem::path state_folder;
  std::vector<Observer*> observers;

  /// In a rerun: activities that may run again, to get the secret output that history lacks.
  std::vector<std::string> repeatable;

  Cluster* cluster = nullptr;  ///< For the copies that can be spread.
};

/// What starts a run of a pipeline.
struct Launch {
  const Pipeline* pipeline = nullptr;
  Node arguments;
  std::vector<std::string> secret_arguments;  ///< Beside those that are declared SecureString.
  std::shared_ptr<const EarlierRun> earlier;  ///< For a rerun.
  std::string id;                             ///< For the run, if it must be known beforehand.
  Invocation trigger;                         ///< A rerun has the earlier one's.
};

/// Runs a pipeline in which CheckPipeline() found nothing to refuse. Returns when it has ended,
/// along with every pipeline that it started.
Result<PipelineRun> RunPipeline(const Project& project, const Launch& launch,
                                const RunOptions& options);

}  // namespace haul
