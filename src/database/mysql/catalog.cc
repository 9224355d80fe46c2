#include "database/mysql/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include "base/text.h"
#include "database/mysql/dialect.h"
#include "database/mysql/types.h"
#include "database/query.h"

namespace haul {
namespace {

/// The condition on a view of information_schema whose columns are `<prefix>_schema` and `_name`.
std::string Naming(const SqlName& name, std::string_view prefix) {
  const Dialect& dialect = MySqlDialect();
  return fmt::format("{0}_schema = {1} AND {0}_name = {2}", prefix,
                     name.schema.empty() ? "DATABASE()" : dialect.Literal(name.schema),
                     dialect.Literal(name.name));
}

/// From a row of SHOW FULL COLUMNS.
SqlColumn ColumnOf(const TextRow& row, const MySqlReading& reading) {
  const std::string extra = row.at(6).value_or("");
  SqlColumn column = MySqlColumnOf(row[1].value_or(""), reading);
  column.name = row[0].value_or("");
  if (const auto& collation = row[2]) column.collation = "COLLATE " + *collation;
  column.is_nullable = row[3] == "YES";
  column.has_default = row[5].has_value();
  column.is_identity = extra.contains("auto_increment");
  column.is_computed = extra.contains("VIRTUAL GENERATED") || extra.contains("STORED GENERATED");
  return column;
}

}  // namespace

Result<std::optional<SqlTable>> DescribeMySqlTable(Connection& connection, const SqlName& table,
                                                   const MySqlReading& reading) {
  // Unlike information_schema, SHOW knows temporary tables.
  const std::string name = MySqlDialect().Quoted(table);
  Result<std::vector<TextRow>> columns = QueryTexts(connection, "SHOW FULL COLUMNS FROM " + name);
  if (!columns && columns.error().fault == Fault::kNotFound) return std::nullopt;

  SqlTable described;
  for (const TextRow& row : HAUL_TRY(std::move(columns))) {
    described.columns.push_back(ColumnOf(row, reading));
  }
  for (const TextRow& row : HAUL_TRY(QueryTexts(connection, "SHOW KEYS FROM " + name))) {
    if (row.at(2) == "PRIMARY") described.primary_key.push_back(row.at(4).value_or(""));
  }
  described.rolls_back =
      HAUL_TRY(QueryInteger(connection,
                            "SELECT COUNT(*) FROM information_schema.tables JOIN "
                            "information_schema.engines USING (engine) WHERE transactions = 'NO' "
                            "AND " +
                                Naming(table, "table"))) == 0;
  return described;
}

Result<std::vector<Partition>> MySqlPartitions(Connection& connection, const SqlName& table) {
  const Dialect& dialect = MySqlDialect();
  const std::string query = fmt::format(
      "SELECT partition_name FROM information_schema.partitions WHERE {} AND partition_name IS NOT "
      "NULL GROUP BY partition_name ORDER BY MIN(partition_ordinal_position)",
      Naming(table, "table"));
  std::vector<Partition> partitions;
  for (const TextRow& row : HAUL_TRY(QueryTexts(connection, query))) {
    const std::string name = row[0].value_or("");
    partitions.push_back(
        {.name = name,
         .from = fmt::format("{} PARTITION ({})", dialect.Quoted(table), dialect.Quoted(name))});
  }
  return partitions;
}

Result<std::vector<std::string>> MySqlArguments(Connection& connection, const SqlName& procedure,
                                                const Parameters& given) {
  const std::string query = fmt::format(
      "SELECT parameter_name, parameter_mode = 'OUT' FROM information_schema.parameters WHERE {} "
      "AND routine_type = 'PROCEDURE' ORDER BY ordinal_position",
      Naming(procedure, "specific"));
  const std::vector<TextRow> declared = HAUL_TRY(QueryTexts(connection, query));
  auto given_names =
      given | std::views::transform(&Parameter::name) | std::ranges::to<std::vector>();
  if (declared.empty()) return given_names;

  const auto has = [](const std::vector<std::string>& names, const std::string& name) {
    return std::ranges::any_of(names, std::bind_front(EqualsIgnoringCase, name));
  };
  const auto refusal = [&](std::string_view what, const std::string& name, std::string remedy) {
    return Fail(SqlError(
        "42000", fmt::format("the procedure {} {} {}", Quote(procedure.Plain()), what, Quote(name)),
        std::move(remedy)));
  };
  std::vector<std::string> names;
  for (const TextRow& row : declared) names.push_back(row[0].value_or(""));
  for (const std::string& name : given_names) {
    if (!has(names, name)) return refusal("has no parameter", name, Suggest(name, names));
  }
  for (const auto& [name, row] : std::views::zip(names, declared)) {
    if (IntegerOf(row[1]) == 0 && !has(given_names, name)) {
      return refusal("needs a value for", name, "");
    }
  }
  return names;
}

}  // namespace haul
