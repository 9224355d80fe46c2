#pragma once

#include "factory/dataset.h"

namespace haul {

/// A Synapse workspace names its own pools without a linked service. This gives one of the pool's
/// name, for `--local` or a binding to point somewhere.
Result<LinkedService> FollowSqlPool(const Factory& factory, const Node& reference,
                                    const Scope& scope);

}  // namespace haul
