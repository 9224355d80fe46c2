#pragma once

// A brief is a Copy activity and its datasets with their expressions evaluated. It only names its
// linked services, which each process finds in its own factory and opens with its own secrets.

#include "base/json.h"
#include "copy/definition.h"

namespace haul {

/// It takes the arguments of CopyDefinition::From().
Result<Json> BriefOf(const Node& activity, const Node& input, const Surroundings& surroundings);

/// The definition, but without a log.
Result<CopyDefinition> CopyFromBrief(const Json& brief, const Surroundings& surroundings);

}  // namespace haul
