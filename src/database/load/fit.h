#pragma once

#include "database/table.h"
#include "types/kernel.h"

namespace haul {

/// Makes values of the column's type into those that it would keep, so that no server cuts or
/// rounds one unseen. Null if it keeps them all.
Kernel FitterFor(const SqlColumn& column);

}  // namespace haul
