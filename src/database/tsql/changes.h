#pragma once

// The SQL that changes rows, and keeps the rules of their tables.

#include <span>
#include <string>
#include <vector>

#include "database/tsql/statements.h"
#include "database/tsql/translator.h"

namespace haul::tsql {

/// A query that gives a row if a rule is broken. DuckDB's own constraints would compare text by
/// case, let NULL repeat, and stand in the way of most changes to a table that has a foreign key.
struct Rule {
  std::string query;
  int number = 0;       ///< Of SQL Server's error.
  std::string message;  ///< The row's value, if it is not NULL, follows.
};

struct Step {
  std::string sql;
  bool counts = true;       ///< Whether the rows that it changes are the statement's.
  std::vector<Rule> rules;  ///< Checked after it.
};

struct Change {
  const Object* table = nullptr;  ///< Null in a check.
  std::vector<Step> steps;
  bool inserts = false;
  bool deletes = false;
};

Result<Change> TranslateChange(const Modification& modification, const Surroundings& surroundings);

/// Inserts terms that are worked out for each row of `from`. The other columns take their defaults.
Result<std::string> InsertSql(Translator& translator, const Object& table,
                              std::span<const NamedTerm> values, const std::string& from);

/// What a column takes where it is given no value, but for an identity.
Result<Term> DefaultOf(Translator& translator, const Attribute& column);

/// Converts a value for a column.
Result<Term> ForColumn(const Term& value, const Object& table, const Attribute& column);

/// What a statement has done to a table.
struct Effects {
  bool inserts = false;
  bool deletes = false;
  std::vector<std::string> updated_columns;
};

Result<std::vector<Rule>> RulesFor(Translator& translator, const Object& table,
                                   const Effects& effects);

/// The foreign keys that refer to a table, each with its own.
std::vector<std::pair<const Object*, const Constraint*>> ReferencesTo(const Object& table,
                                                                      const Catalog& catalog);

}  // namespace haul::tsql
