#pragma once

// Statements with small results, or none.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "database/connection.h"

namespace haul {

/// Lets a statement run to its end.
Result<Aftermath> Drain(Results& results);

/// Returns the rows that it affected. An empty statement does nothing.
Result<std::int64_t> Execute(Connection& connection, std::string_view sql);

/// Of a result, with a name for each column that lacks one or repeats another's.
Schema NamedSchemaOf(const SqlColumns& columns);

/// Values as ValueText() spells them.
using TextRow = std::vector<std::optional<std::string>>;

/// The first result, of a statement that then runs to its end.
Result<std::vector<TextRow>> ReadTexts(Results& results);
Result<std::vector<TextRow>> QueryTexts(Connection& connection, const std::string& sql);

/// The first value of the first result, or 0 for NULL or no row.
Result<std::int64_t> QueryInteger(Connection& connection, const std::string& sql);

/// The whole number in a TextRow, or 0 for NULL. `True` is 1.
std::int64_t IntegerOf(const std::optional<std::string>& text);

}  // namespace haul
