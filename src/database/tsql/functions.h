#pragma once

// T-SQL's built-in functions. Their names are in lower case. Each group gives nothing for a call
// that is not one of its own.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "database/tsql/surroundings.h"

namespace haul::tsql {

using Terms = std::span<const Term>;
using Called = Result<std::optional<Term>>;

/// Those that are a template.
Called CallPlain(std::string_view name, Terms arguments);

/// Those whose type depends on their arguments, or that take any number of them.
Called CallGeneric(std::string_view name, Terms arguments);

/// Whether the first argument is a word such as `day`. It is then passed as constant text.
bool TakesDatePart(std::string_view name);
Called CallTemporal(std::string_view name, Terms arguments);

/// Those that tell of the database and the connection, and the `@@` variables.
Called CallSystem(std::string_view name, Terms arguments, const Surroundings& surroundings);

struct Aggregation {
  bool is_distinct = false;
  std::string order_by;
  std::string over;
};

/// Aggregates and window functions.
Called CallAggregate(std::string_view name, Terms arguments, const Aggregation& how);

}  // namespace haul::tsql
