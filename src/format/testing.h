#pragma once

// For tests only.

#include <hwy/targets.h>

#include "base/testing.h"

namespace haul {

/// Runs `test` with the kernels of each kind of processor that this one can stand in for.
template <typename Test>
void OnEveryTarget(Test test) {
  for (std::int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    const std::int64_t best = targets & -targets;
    SCOPED_TRACE(hwy::TargetName(best));
    hwy::SetSupportedTargetsForTest(targets);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace haul
