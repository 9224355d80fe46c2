#pragma once

#include "database/read/source.h"
#include "table/connector.h"

namespace haul {

/// The source's result as the only file of a store, for one run: listing it starts the query. The
/// rows stream through, unless it `spools` them to a temporary file before any is read.
TableSource OpenResult(DatabaseSource source, bool spools, const Cancellation& cancellation);

}  // namespace haul
