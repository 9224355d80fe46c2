#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "database/tsql/catalog.h"
#include "database/tsql/term.h"

namespace haul::tsql {

struct Variable {
  Term value;
  std::string table;  ///< The temporary table of a table variable.
};

/// By their names, in lower case and with `@`.
using Variables = std::map<std::string, Variable>;

/// An error, as CATCH sees it.
struct Raised {
  std::int64_t number = 50'000;
  std::int64_t severity = 16;
  std::int64_t state = 1;
  std::int64_t line = 0;
  std::string message;
  std::optional<std::string> procedure;
};

/// All that the meaning of a statement depends on.
struct Surroundings {
  /// Null in a check. Then any table, column or variable may exist, and is of an unknown type.
  const Catalog* catalog = nullptr;
  const Variables* variables = nullptr;
  std::chrono::system_clock::time_point now;
  std::int64_t row_count = 0;
  int transaction_count = 0;
  bool is_doomed = false;
  std::optional<std::string> last_identity;
  std::string identity_insert;  ///< The full name of the table for which that is on.
  std::optional<Raised> caught;
  std::optional<SqlName> procedure;
};

}  // namespace haul::tsql
