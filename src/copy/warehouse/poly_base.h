#pragma once

#include <string>
#include <vector>

#include "copy/warehouse/claim.h"
#include "database/connection.h"

namespace haul::warehouse {

/// Gives text and bytes a length, so that `autoCreate` makes a table that PolyBase can load.
Schema WithoutMaxTypes(Schema schema);

/// Fails if PolyBase cannot load these columns. What only ADF refuses goes to `warnings`.
Result<> CheckPolyBaseLimits(const SqlColumns& columns, const SqlTable& table,
                             std::vector<std::string>& warnings);

/// Drops the external objects of a load, and those that any dead load has left. The connection
/// must be outside a transaction.
Result<> DropExternalObjects(Connection& connection, const Claim& own);

}  // namespace haul::warehouse
