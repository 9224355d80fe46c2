#pragma once

#include <memory>

#include "database/connection.h"
#include "database/sql_server/catalog.h"

namespace haul::sql_server {

/// Puts a check before `loader`, for the values that their kind allows and their column does not.
///
/// The server turns a character outside a column's code page into `?`. A driver that meets a NULL
/// or a number out of range in a bulk copy gives up in the middle of a row, beyond repair.
Result<std::unique_ptr<Loader>> WithinLimits(std::unique_ptr<Loader> loader,
                                             const SqlColumns& columns, const CatalogTable& table);

}  // namespace haul::sql_server
