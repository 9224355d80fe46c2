#pragma once

// What MySQL tells of its tables and procedures.

#include <optional>
#include <string>
#include <vector>

#include "database/connection.h"
#include "database/mysql/settings.h"

namespace haul {

Result<std::optional<SqlTable>> DescribeMySqlTable(Connection& connection, const SqlName& table,
                                                   const MySqlReading& reading);

Result<std::vector<Partition>> MySqlPartitions(Connection& connection, const SqlName& table);

/// The names of a procedure's parameters, in order. Fails unless `given` has each that takes a
/// value, and no other name. For a procedure that the server does not show, they are as given.
Result<std::vector<std::string>> MySqlArguments(Connection& connection, const SqlName& procedure,
                                                const Parameters& given);

}  // namespace haul
