#pragma once

#include <string>

#include "database/odbc/api.h"
#include "database/table.h"

namespace haul::odbc {

/// What a driver says of a result's column.
struct Description {
  std::string name;
  SQLSMALLINT sql_type = SQL_UNKNOWN_TYPE;
  std::string type_name;  ///< The server's own, in lower case.
  std::size_t size = 0;   ///< In characters, bytes or digits. 0 if it has no limit.
  int fraction_digits = 0;
  bool is_unsigned = false;
  bool is_nullable = true;
  bool is_identity = false;
};

/// A type that ODBC does not know is text.
SqlColumn ColumnOf(const Description& description);

}  // namespace haul::odbc
