#pragma once

#include <vector>

#include "pipeline/activity_kind.h"

namespace haul {

/// Finds the expressions in an activity's datasets that cannot be evaluated. A rehearsal would take
/// their values for unknown.
std::vector<Error> CheckDatasets(const Request& request);

}  // namespace haul
