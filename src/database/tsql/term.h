#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "database/tsql/data_type.h"

namespace haul::tsql {

/// A value in DuckDB's SQL, and its type in T-SQL. The SQL needs no parentheses around it.
struct Term {
  std::string sql;
  DataType type;
  std::optional<std::string> constant;  ///< Text that is known, or the digits of a literal.
};

/// From the text that DuckDB makes of a value of this type.
Term Constant(const std::optional<std::string>& text, const DataType& type);

/// Puts `arguments` in the places `$0` to `$9`. One that has several places is still worked out
/// once, unless it is short.
std::string Fill(std::string_view pattern, std::span<const std::string> arguments);

inline std::string Fill(std::string_view pattern, std::initializer_list<std::string> arguments) {
  return Fill(pattern, std::span(arguments));
}

/// `sql`, which has the right value, in the right type of DuckDB's.
Term Typed(std::string_view sql, const DataType& type);

/// What stands for a term where two are compared: text without its trailing spaces, a time in UTC.
std::string Comparable(const Term& term);

/// Text with the collation that its type says.
std::string Collated(const Term& term);

/// SQL that fails with SQL Server's error of this number. `message` is SQL too.
std::string Failure(int number, std::string_view message);

}  // namespace haul::tsql
