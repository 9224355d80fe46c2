#pragma once

#include <functional>
#include <memory>

#include "database/table.h"
#include "format/writer.h"

namespace haul {

/// Converts rows to the types of the columns that `find_columns` gives for their fields. Each
/// fragment is one Buffer of packed batches.
std::shared_ptr<const WriteFormat> TableFormat(
    std::function<Result<SqlColumns>(const Schema&)> find_columns);

}  // namespace haul
