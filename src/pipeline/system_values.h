#pragma once

#include "pipeline/project.h"
#include "pipeline/record.h"

namespace haul {

/// A scope with the `pipeline()` and `trigger()` of a run. Without one, the scope of a rehearsal.
Scope ScopeOf(const Project& project, const Pipeline& pipeline, Json parameters,
              const PipelineRun* run);

/// What `activity()` yields for one that has ended. A skipped one has no `output`.
Value ResultOf(const ActivityRun& run, std::optional<Json> output);

}  // namespace haul
