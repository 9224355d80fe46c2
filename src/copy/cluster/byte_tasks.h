#pragma once

// Both ends of the tasks of an as-is copy.

#include <functional>
#include <span>
#include <vector>

#include "copy/file_transfer.h"

namespace haul {

class Spread;
struct TaskSite;

/// Gives `take` what each task has done, in order. The files are staged, and not yet published.
Result<> SpreadTransfers(Spread& spread, std::span<const PlannedTransfer> transfers,
                         const std::function<Result<>(std::span<FinishedTransfer>)>& take);

/// Returns the files to hand over.
Result<std::vector<StagedFile>> WorkOnBytes(const Json& own, const TaskSite& site);

}  // namespace haul
