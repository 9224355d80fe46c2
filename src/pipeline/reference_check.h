#pragma once

#include <vector>

#include "pipeline/activity_kind.h"

namespace haul {

/// Finds what preparing an activity would miss in its datasets: expressions that cannot be
/// evaluated, which a rehearsal takes for unknown, and what lies behind a missing linked service.
std::vector<Error> CheckDatasets(const Request& request);

}  // namespace haul
