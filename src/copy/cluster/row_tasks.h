#pragma once

// Both ends of the tasks of a copy of rows.

#include <vector>

#include "copy/target_writer.h"

namespace haul {

class Spread;
struct TaskSite;

/// Gives the plan of a source on a database one unit for each task.
Result<> AddPartitionUnits(const Spread& spread, const Source& source, Plan& plan);

/// RunPass() on a cluster, for a SourcePass(). Returns the files that tasks have written whole, and
/// read back if the copy verifies. The parts of those come without their portions.
Result<std::vector<WrittenFile>> SpreadPass(Spread& spread, const Pass& pass,
                                            const CopyContext& context, const TakePart& take,
                                            const UnitFailure& on_failure);

/// Returns the files to hand over.
Result<std::vector<StagedFile>> WorkOnRows(const Json& common, const Json& own,
                                           const TaskSite& site);

}  // namespace haul
