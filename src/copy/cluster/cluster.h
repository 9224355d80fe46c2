#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/cancellation.h"

namespace haul {

/// Work for other processes. Each task is one call of RunTask(), with `common` and its own part.
struct ClusterJob {
  std::string name;  ///< For people.
  std::string common;
  std::vector<std::string> tasks;
};

/// What schedules tasks, and tries them again. Any thread may use it.
class Cluster {
 public:
  using TakeAnswer = std::function<Result<>(std::size_t task, const std::string& answer)>;

  virtual ~Cluster() = default;

  /// About how much of its source a task is to read.
  [[nodiscard]] virtual std::int64_t task_bytes() const = 0;

  /// Gives `take` exactly one answer for each task, however often that has run: in order, on this
  /// thread, and while later tasks still run. If it fails, some may go on for a moment.
  virtual Result<> Run(const ClusterJob& job, const Cancellation& cancellation,
                       const TakeAnswer& take) = 0;
};

}  // namespace haul
