#pragma once

#include "database/dialect.h"

namespace haul {

const Dialect& SqlServerDialect();

/// That of a dedicated SQL pool in Synapse.
const Dialect& SqlPoolDialect();

}  // namespace haul
