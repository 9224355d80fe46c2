#pragma once

#include <string>

#include "pipeline/run.h"

namespace haul {

/// What came of an activity, in a line or a few.
std::string Summarise(const ActivityRun& run);

/// Its warnings, what it skipped, and its error; empty if there are none.
std::string NoticesOf(const ActivityRun& run);

std::string Summarise(const Pipeline& pipeline, const PipelineRun& run);

}  // namespace haul
