#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "base/cancellation.h"
#include "base/secrets.h"
#include "base/worker_pool.h"

namespace haul {

struct RunIdentity {
  std::string pipeline_name;
  std::string pipeline_run_id;
  std::string activity_name;
  std::string activity_run_id;
};

struct Progress {
  std::string_view phase;  ///< Each starts again from nothing.
  std::int64_t bytes = 0;
  std::int64_t total_bytes = 0;
  std::int64_t rows = 0;
};

/// What a copy needs from the run that it is part of.
struct CopyContext {
  WorkerPool& workers;     ///< One thread for each core.
  WorkerPool& io_workers;  ///< For work that mostly waits for a store.
  const Secrets& secrets;
  Cancellation cancellation;
  RunIdentity run;
  std::filesystem::path state_folder;
  std::function<void(const Progress&)> on_progress = [](const Progress& /*progress*/) {};
  std::int64_t slice_bytes = 16 << 20;
};

}  // namespace haul
