#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "database/tsql/cast.h"
#include "database/tsql/changes.h"
#include "database/tsql/duck_text.h"
#include "database/tsql/parser.h"

namespace haul::tsql {

Result<Term> DefaultOf(Translator& translator, const Attribute& column) {
  if (column.default_value.empty()) return Term{.sql = "NULL"};
  return translator.Value(HAUL_TRY(ParseExpression(column.default_value)));
}

Result<Term> ForColumn(const Term& value, const Object& table, const Attribute& column) {
  return Cast(value, column.type, {.column = table.FullName() + '.' + column.name});
}

Result<std::string> InsertSql(Translator& translator, const Object& table,
                              std::span<const NamedTerm> values, const std::string& from) {
  std::vector<std::string> names;
  std::vector<std::string> items;
  for (const Attribute& column : table.columns) {
    const auto given = std::ranges::find_if(values, [&](const NamedTerm& value) {
      return EqualsIgnoringCase(value.name, column.name);
    });
    if (!column.formula.empty() || (given == values.end() && table.is_foreign)) continue;
    names.push_back(table.is_foreign ? DuckName(column.name) : column.Stored());
    if (given != values.end()) {
      items.push_back(HAUL_TRY(ForColumn(given->term, table, column)).sql);
    } else if (const std::optional<Identity>& identity = column.identity) {
      items.push_back(
          fmt::format("(SELECT greatest(max({}), {}) FROM {}) + {} * row_number() OVER ()",
                      column.Stored(), identity->last, table.Stored(), identity->step));
    } else {
      items.push_back(
          HAUL_TRY(ForColumn(HAUL_TRY(DefaultOf(translator, column)), table, column)).sql);
    }
  }
  return fmt::format("INSERT INTO {} ({}) SELECT {} FROM {}", table.Stored(),
                     fmt::join(names, ", "), fmt::join(items, ", "), from);
}

}  // namespace haul::tsql
