#pragma once

#include <string_view>
#include <vector>

#include "database/postgres/client.h"

namespace haul {

const Dialect& PostgresDialect();

/// Cuts a user's text into statements, since only a single one can have binary results. Each gets
/// the parameters that it names as `@name` or `$n`.
std::vector<PgStatement> SplitScript(std::string_view text, const Parameters& parameters);

/// `$n`, with the cast that the parameter's kind asks for.
std::string Placeholder(const Parameter& parameter, std::size_t number);

}  // namespace haul
