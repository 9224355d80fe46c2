#pragma once

// What another process needs, beside the definition, to work on some units: paths, ranges, columns
// and counts. It names no store and holds no setting, and so no secret.

#include <functional>

#include "base/json.h"
#include "copy/plan.h"

namespace haul {

/// What all units share.
Json OutlineOf(const Plan& plan);

/// The units with their inputs, slices and targets, each numbered from 0.
Json ExcerptOf(const Plan& plan, UnitRange units);

/// Gives a listed file as this process sees it.
using Relist = std::function<Entry(const Entry&)>;

/// A plan of only the excerpt. Where a shape has types that only its format can spell, it opens one
/// such file, and fails if that has changed.
Result<Plan> PlanFromJson(const Json& outline, const Json& excerpt, const CopyDefinition& copy,
                          const Relist& relist);

}  // namespace haul
