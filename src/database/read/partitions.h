#pragma once

#include <string>
#include <vector>

#include "database/read/source.h"

namespace haul {

/// Whether a query has one of ADF's marks for a partition's condition, bounds or name.
bool HasPartitionHook(std::string_view query);

/// Begins the source's transaction, if it needs one, and says what to ask. The queries are the
/// user's own if the source has one.
Result<DatabaseSource::Cut> BeginReading(const DatabaseSource& source, Connection& connection);

}  // namespace haul
