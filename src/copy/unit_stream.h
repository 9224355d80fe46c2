#pragma once

// The two halves of RunPass(). On a cluster, tasks do the first and the driver the second.

#include <functional>
#include <optional>

#include "copy/unit_job.h"

namespace haul {

/// Works on units in parallel, and gives their parts to `take` in order, on this thread. Each slice
/// starts where the one before it ended. The first starts at `begin`, or else where it guesses.
/// After a part with a failure, no more of its target come.
Result<> StreamUnits(const Pass& pass, UnitRange units, std::optional<std::int64_t> begin,
                     const CopyContext& context,
                     const std::function<Result<>(TentativePart&)>& take);

/// Takes all the parts of a pass in order, and gives them their places in their files.
class PartPlacer {
 public:
  PartPlacer(const Pass& pass, const CopyContext& context, TakePart take, UnitFailure on_failure);

  /// Where the part's slice should have started, if it has guessed another place.
  [[nodiscard]] std::optional<std::int64_t> CorrectionFor(const TentativePart& next) const;

  Result<> Place(TentativePart& next);

 private:
  const Pass& pass_;
  const CopyContext& context_;
  const TakePart take_;
  const UnitFailure on_failure_;
  Progress progress_;
  ReadProgress before_;  // Where the file's earlier slices ended, and their lines.
  std::size_t abandoned_target_ = SIZE_MAX;
};

}  // namespace haul
