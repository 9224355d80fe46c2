#pragma once

#include <string_view>

#include "base/error.h"

namespace haul {

/// Whether the local stand-in for SQL Server can run a text, as far as that shows without a
/// database: any table, column or variable is taken to exist, and dynamic SQL is not looked into.
Result<> CheckTsql(std::string_view text);

}  // namespace haul
