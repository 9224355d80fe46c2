#pragma once

#include <string>
#include <vector>

#include "database/read/source.h"

namespace haul {

/// Whether a query has one of ADF's marks for a partition's condition, bounds or name.
bool HasPartitionHook(std::string_view query);

/// Queries that together give each of the source's rows once. They are the user's own if the source
/// has a query.
Result<std::vector<std::string>> PartitionQueries(const DatabaseSource& source,
                                                  Connection& connection);

}  // namespace haul
