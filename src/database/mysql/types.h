#pragma once

#include <mysql.h>

#include <string_view>

#include "database/mysql/settings.h"
#include "database/table.h"

namespace haul {

/// A column of a result.
SqlColumn MySqlColumnOf(const MYSQL_FIELD& field, const MySqlReading& reading);

/// A column of a table, from its type as SHOW COLUMNS spells it: `decimal(9,2) unsigned`.
SqlColumn MySqlColumnOf(std::string_view declared, const MySqlReading& reading);

}  // namespace haul
