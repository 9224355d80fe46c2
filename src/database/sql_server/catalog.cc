#include "database/sql_server/catalog.h"

#include <fmt/format.h>

#include <algorithm>

#include "database/load/columns.h"
#include "database/query.h"
#include "database/sql_server/dialect.h"
#include "database/sql_server/quirks.h"

namespace haul::sql_server {
namespace {

constexpr int kUtf8 = 65001;

/// How a query on the catalog finds an object.
struct Subject {
  static Subject Of(const SqlName& name) {
    const Dialect& dialect = SqlServerDialect();
    if (IsTemporary(name)) {
      return {.views = "tempdb.sys",
              .literal = dialect.Literal("tempdb.." + dialect.Quoted(name.name))};
    }
    return {.views = name.catalog.empty() ? "sys" : dialect.Quoted(name.catalog) + ".sys",
            .literal = dialect.Literal(dialect.Quoted(name))};
  }

  [[nodiscard]] std::string Id() const { return fmt::format("OBJECT_ID({})", literal); }

  std::string views;
  std::string literal;
};

/// The types come from a result, as they do for the rows that are read.
Result<SqlColumns> ColumnsOf(Connection& connection, const std::string& select) {
  const std::unique_ptr<Results> results = HAUL_TRY(connection.Run(select));
  const SqlColumns* found = HAUL_TRY(results->NextResult());
  SqlColumns columns = found == nullptr ? SqlColumns() : *found;
  HAUL_TRY(Drain(*results));
  return columns;
}

bool IsInCodePage(const SqlColumn& column) {
  const std::string_view type = TypeNameOf(column);
  return type == "char" || type == "varchar" || type == "text";
}

Result<> AddDetails(Connection& connection, const std::string& views, const std::string& id,
                    CatalogTable& found) {
  SqlColumns& columns = found.table.columns;
  found.code_pages.resize(columns.size());
  const std::string sql = fmt::format(
      "SELECT name, collation_name, CAST(COLLATIONPROPERTY(collation_name, 'CodePage') AS int), "
      "is_nullable, default_object_id, is_identity, is_computed, "
      "COLUMNPROPERTY(object_id, name, 'GeneratedAlwaysType') "
      "FROM {}.columns WHERE object_id = {}",
      views, id);
  for (const TextRow& row : HAUL_TRY(QueryTexts(connection, sql))) {
    const std::optional<std::size_t> index = FindColumn(columns, row[0].value_or(""));
    if (!index) continue;  // It is hidden.
    SqlColumn& column = columns[*index];
    const bool is_generated = IntegerOf(row[7]) != 0;
    if (row[1]) column.collation = "COLLATE " + row[1].value_or("");
    column.is_nullable = IntegerOf(row[3]) != 0;
    column.has_default = IntegerOf(row[4]) != 0 || is_generated;
    column.is_identity = IntegerOf(row[5]) != 0;
    column.is_computed = column.is_computed || IntegerOf(row[6]) != 0 || is_generated;
    if (!IsInCodePage(column)) continue;
    const auto code_page = static_cast<int>(IntegerOf(row[2]));
    if (code_page == kUtf8) {
      column.unit = SqlColumn::Unit::kBytes;
    } else {
      found.code_pages[*index] = code_page;
    }
  }
  return {};
}

Result<std::vector<std::string>> PrimaryKeyOf(Connection& connection, const Subject& subject) {
  const std::string sql = fmt::format(
      "SELECT c.name FROM {0}.indexes AS i "
      "JOIN {0}.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id "
      "JOIN {0}.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id "
      "WHERE i.object_id = {1} AND k.object_id = {1} AND c.object_id = {1} "
      "AND i.is_primary_key = 1 AND k.key_ordinal > 0 ORDER BY k.key_ordinal",
      subject.views, subject.Id());
  std::vector<std::string> key;
  for (const TextRow& row : HAUL_TRY(QueryTexts(connection, sql)))
    key.push_back(row[0].value_or(""));
  return key;
}

}  // namespace

Result<std::optional<CatalogTable>> FindTable(Connection& connection, const SqlName& name) {
  const Subject subject = Subject::Of(name);
  const TextRow ids =
      HAUL_TRY(QueryTexts(connection, fmt::format("SELECT OBJECT_ID({0}), OBJECT_ID({0}, 'U')",
                                                  subject.literal)))
          .at(0);
  if (!ids[0]) return std::nullopt;
  if (!ids[1]) {
    const std::vector<TextRow> base = HAUL_TRY(QueryTexts(
        connection, fmt::format("SELECT base_object_name FROM {}.synonyms WHERE object_id = {}",
                                subject.views, subject.Id())));
    if (!base.empty()) return FindTable(connection, SqlName::Parse(base[0][0].value_or("")));
  }
  CatalogTable found{.name = name, .is_view = !ids[1]};
  found.table.columns =
      HAUL_TRY(ColumnsOf(connection, "SELECT TOP 0 * FROM " + SqlServerDialect().Quoted(name)));
  HAUL_TRY(AddDetails(connection, subject.views, subject.Id(), found));
  for (SqlColumn& column : found.table.columns)
    column.has_default = column.has_default || found.is_view;
  if (!IsTemporary(name)) found.table.primary_key = HAUL_TRY(PrimaryKeyOf(connection, subject));
  return found;
}

Result<std::optional<CatalogTable>> FindTableType(Connection& connection, const SqlName& name) {
  const std::int64_t id = HAUL_TRY(QueryInteger(
      connection,
      fmt::format(
          "SELECT type_table_object_id FROM sys.table_types WHERE user_type_id = TYPE_ID({})",
          Subject::Of(name).literal)));
  if (id == 0) return std::nullopt;
  CatalogTable found{.name = name};
  found.table.columns = HAUL_TRY(ColumnsOf(
      connection, fmt::format("DECLARE @t {}; SELECT * FROM @t", SqlServerDialect().Quoted(name))));
  HAUL_TRY(AddDetails(connection, "sys", std::to_string(id), found));
  return found;
}

Result<std::vector<Partition>> FindPartitions(Connection& connection, const SqlName& table) {
  const Dialect& dialect = SqlServerDialect();
  const std::string sql = fmt::format(
      "SELECT f.name, c.name, f.fanout FROM {0}.indexes AS i "
      "JOIN {0}.partition_schemes AS s ON s.data_space_id = i.data_space_id "
      "JOIN {0}.partition_functions AS f ON f.function_id = s.function_id "
      "JOIN {0}.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id "
      "JOIN {0}.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id "
      "WHERE i.object_id = {1} AND i.index_id <= 1 AND k.partition_ordinal = 1",
      Subject::Of(table).views, Subject::Of(table).Id());
  const std::vector<TextRow> rows = HAUL_TRY(QueryTexts(connection, sql));
  std::vector<Partition> partitions;
  if (rows.empty()) return partitions;
  const std::string number_of_row = fmt::format(
      "{}$PARTITION.{}({})", table.catalog.empty() ? "" : dialect.Quoted(table.catalog) + '.',
      dialect.Quoted(rows[0][0].value_or("")), dialect.Quoted(rows[0][1].value_or("")));
  for (std::int64_t number = 1; number <= IntegerOf(rows[0][2]); ++number) {
    partitions.push_back({.name = std::to_string(number),
                          .from = dialect.Quoted(table),
                          .condition = fmt::format("{} = {}", number_of_row, number)});
  }
  return partitions;
}

Result<bool> HasTriggersOrForeignKeys(Connection& connection, const SqlName& table) {
  const Subject subject = Subject::Of(table);
  const std::string sql = fmt::format(
      "SELECT (SELECT COUNT(*) FROM {0}.triggers WHERE parent_id = {1}) + "
      "(SELECT COUNT(*) FROM {0}.foreign_keys WHERE parent_object_id = {1})",
      subject.views, subject.Id());
  return HAUL_TRY(QueryInteger(connection, sql)) > 0;
}

}  // namespace haul::sql_server
