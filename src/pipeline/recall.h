#pragma once

// What a rerun takes from the earlier run.

#include "pipeline/run_state.h"

namespace haul {

struct Recollection {
  const EarlierActivity* earlier = nullptr;
  bool stands = false;         ///< Its result is still good.
  bool lacks_output = false;   ///< Others read a part of it that was kept out of the history.
  bool resumes_child = false;  ///< It succeeded, but the run that it did not wait for has not.
};

Result<Recollection> Recall(const Activity& activity, const std::string& place,
                            const Position& position);

/// Whether it is harmless to run a task again for its output.
bool MayRepeat(const Activity& activity, const Task& task, const RunOptions& options);

}  // namespace haul
