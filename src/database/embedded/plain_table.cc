#include "database/embedded/plain_table.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <ranges>

#include "base/text.h"
#include "database/embedded/arrow_columns.h"
#include "database/tsql/duck_text.h"

namespace haul::embedded {
namespace {

using tsql::DuckName;
using tsql::DuckTable;
using tsql::DuckText;
using tsql::Token;

constexpr std::string_view kLengthMark = "haul: length ";

/// Picks a table's rows from one of DuckDB's catalog functions.
std::string RowsOf(std::string_view function, const std::string& schema, const std::string& name) {
  return fmt::format(
      "FROM {}() WHERE database_name = {} AND lower(schema_name) = lower({}) AND "
      "lower(table_name) = lower({})",
      function, DuckText(schema.empty() ? "temp" : tsql::kAttachedName),
      DuckText(schema.empty() ? "main" : schema), DuckText(name));
}

Result<> AddKeys(Session& session, PlainTable& table) {
  std::map<std::string, std::vector<std::string>> keys;
  for (const TextRow& row : HAUL_TRY(session.Texts(fmt::format(
           "SELECT constraint_index, constraint_type, unnest(constraint_column_names) {}",
           RowsOf("duckdb_constraints", table.schema, table.name))))) {
    const std::string column = row[2].value_or("");
    if (row[1] == "PRIMARY KEY") table.described.primary_key.push_back(column);
    if (row[1] == "PRIMARY KEY" || row[1] == "UNIQUE") keys[row[0].value_or("")].push_back(column);
  }
  for (auto& [index, key] : keys) table.described.unique_keys.push_back(std::move(key));
  return {};
}

Result<std::optional<PlainTable>> FindIn(Session& session, const std::string& schema,
                                         const std::string& name) {
  const std::vector<TextRow> rows = HAUL_TRY(session.Texts(
      fmt::format("SELECT data_type, is_nullable, column_default, comment {} ORDER BY column_index",
                  RowsOf("duckdb_columns", schema, name))));
  if (rows.empty()) return std::nullopt;
  PlainTable table{.schema = schema, .name = name};
  const auto fields =
      HAUL_TRY(session.Query(fmt::format("FROM {} LIMIT 0", DuckTable(schema, name))))->schema();
  table.described.columns = HAUL_TRY(ColumnsOf(*fields));
  for (auto&& [column, row] : std::views::zip(table.described.columns, rows)) {
    column.declared = row[0].value_or("");
    // It takes any offset, and gives UTC.
    if (column.declared == "TIMESTAMP WITH TIME ZONE") column.type.kind = Kind::kDateTimeOffset;
    column.is_nullable = row[1] == "true";
    column.has_default = row[2].has_value();
    column.is_respelt = column.type.kind == Kind::kString && column.declared != "VARCHAR";
    if (const std::string comment = row[3].value_or(""); comment.starts_with(kLengthMark)) {
      column.length = static_cast<std::size_t>(IntegerOf(comment.substr(kLengthMark.size())));
      column.declared += fmt::format("({})", column.length);
    }
  }
  HAUL_TRY(AddKeys(session, table));
  return table;
}

/// The columns that are declared as `name varchar(n)` or the like, in a list that `tokens` open.
std::map<std::string, std::string> LengthsIn(std::span<const Token> tokens) {
  std::map<std::string, std::string> lengths;
  int depth = 0;
  for (std::size_t i = 0; i + 5 < tokens.size(); ++i) {
    depth += static_cast<int>(tokens[i].Is("(")) - static_cast<int>(tokens[i].Is(")"));
    if (depth != 1 || !(tokens[i].Is("(") || tokens[i].Is(","))) continue;
    const Token& type = tokens[i + 2];
    const std::size_t open = i + (tokens[i + 3].Is("varying") ? 4 : 3);
    if (ToLower(type.text).contains("char") && tokens[open].Is("(") &&
        tokens[open + 1].form == Token::Form::kNumber) {
      lengths[tokens[i + 1].text] = tokens[open + 1].text;
    }
  }
  return lengths;
}

}  // namespace

Result<std::optional<PlainTable>> FindPlainTable(Session& session, const SqlName& name) {
  if (!name.schema.empty()) return FindIn(session, name.schema, name.name);
  std::optional<PlainTable> temporary = HAUL_TRY(FindIn(session, "", name.name));
  if (temporary) return temporary;
  return FindIn(session, DefaultSchema(session.file().engine), name.name);
}

Result<> CreatePlainTable(Session& session, std::span<const Token> tokens, const std::string& sql) {
  const auto after = [&](std::string_view word) {
    const auto head = tokens | std::views::take(8);
    const auto found = std::ranges::find_if(head, [&](const Token& t) { return t.Is(word); });
    return found == head.end() ? 0 : static_cast<std::size_t>(found - head.begin()) + 1;
  };
  std::span<const Token> rest = tokens.subspan(std::max(after("table"), after("exists")));
  SqlName name;
  if (rest.size() > 2 && rest[1].Is(".")) {
    name.schema = rest[0].text;
    rest = rest.subspan(2);
    std::ignore = HAUL_TRY(session.Execute("CREATE SCHEMA IF NOT EXISTS " + DuckName(name.schema)));
  }
  if (!rest.empty()) name.name = rest[0].text;
  if (after("exists") > 0 && HAUL_TRY(FindPlainTable(session, name))) return {};
  std::ignore = HAUL_TRY(session.Execute(sql));
  if (rest.size() < 2 || !rest[1].Is("(")) return {};
  for (const auto& [column, length] : LengthsIn(rest.subspan(1))) {
    std::ignore = HAUL_TRY(
        session.Execute(fmt::format("COMMENT ON COLUMN {}.{} IS '{}{}'", Dialect().Quoted(name),
                                    DuckName(column), kLengthMark, length)));
  }
  return {};
}

}  // namespace haul::embedded
