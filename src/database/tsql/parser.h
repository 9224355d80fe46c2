#pragma once

#include <string_view>
#include <vector>

#include "base/error.h"
#include "database/tsql/statements.h"

namespace haul::tsql {

/// One Script for each batch: they end at a line that says GO.
Result<std::vector<Script>> ParseScripts(std::string_view text);

// For what a catalog holds, or a statement gives, as text.

Result<Creation> ParseCreation(std::string_view text);
Result<Expression> ParseExpression(std::string_view text);
Result<DataType> ParseType(std::string_view text);
Result<std::vector<Declaration>> ParseParameters(std::string_view text);

}  // namespace haul::tsql
