#pragma once

#include <optional>

#include "database/dataset.h"
#include "pipeline/activity_kind.h"

namespace haul {

/// The table that a reference to a dataset names. Nothing if it is not on a database.
Result<std::optional<TableDataset>> TableOf(const Node& reference,
                                            const Surroundings& surroundings);

/// Fails with kNotFound if there is no such table.
Result<SqlTable> DescribeTable(const TableDataset& dataset, const Cancellation& cancellation);

/// The database in an activity's `linkedServiceName` or `sqlPool`.
Result<Database> DatabaseOf(const Request& request);

}  // namespace haul
