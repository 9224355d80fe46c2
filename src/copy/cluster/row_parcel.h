#pragma once

// The parcel of a task of rows: its parts in order, and then the files that it has written.

#include <optional>
#include <vector>

#include "copy/cluster/parcel.h"
#include "copy/target_writer.h"
#include "copy/unit_job.h"

namespace haul {

Result<> PackPart(const TentativePart& part, ParcelWriter& parcel);
Result<> PackFiles(const std::vector<WrittenFile>& files, ParcelWriter& parcel);

/// These two number things as the whole plan does, in which `first_unit` was the task's first.
/// After the last part there is nothing, and then the files.
Result<std::optional<TentativePart>> UnpackPart(ParcelReader& parcel, const Plan& plan,
                                                std::size_t first_unit);
Result<std::vector<WrittenFile>> UnpackFiles(ParcelReader& parcel, const Plan& plan,
                                             std::size_t first_unit);

}  // namespace haul
