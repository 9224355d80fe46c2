#include "database/tsql/system_views.h"

#include <xxhash.h>

#include <array>
#include <map>
#include <ranges>
#include <utility>

#include "base/text.h"

namespace haul::tsql {
namespace {

// clang-format off
const std::map<std::string_view, std::string_view> kViews = {
    {"sys.databases", "SELECT DB_NAME() AS name, 5 AS database_id"},
    {"sys.schemas", "SELECT name, schema_id FROM sys.haul_schemas"},
    {"sys.objects",
     "SELECT name, object_id, schema_id, parent_id AS parent_object_id, CAST(code AS char(2)) AS type,"
     " CASE code WHEN 'U' THEN N'USER_TABLE' WHEN 'V' THEN 'VIEW' WHEN 'P' THEN 'SQL_STORED_PROCEDURE'"
     " WHEN 'PK' THEN 'PRIMARY_KEY_CONSTRAINT' WHEN 'UQ' THEN 'UNIQUE_CONSTRAINT' WHEN 'C' THEN 'CHECK_CONSTRAINT'"
     " WHEN 'F' THEN 'FOREIGN_KEY_CONSTRAINT' WHEN 'D' THEN 'DEFAULT_CONSTRAINT' END AS type_desc,"
     " CAST(0 AS bit) AS is_ms_shipped FROM sys.haul_objects WHERE code NOT IN ('TT', 'IX')"},
    {"sys.tables", "SELECT *, CAST(0 AS bit) AS is_external FROM sys.objects WHERE type = 'U'"},
    {"sys.views", "SELECT * FROM sys.objects WHERE type = 'V'"},
    {"sys.procedures", "SELECT * FROM sys.objects WHERE type = 'P'"},
    {"sys.key_constraints", "SELECT * FROM sys.objects WHERE type IN ('PK', 'UQ')"},
    {"sys.check_constraints", "SELECT * FROM sys.objects WHERE type = 'C'"},
    {"sys.default_constraints", "SELECT * FROM sys.objects WHERE type = 'D'"},
    {"sys.foreign_keys", "SELECT * FROM sys.objects WHERE type = 'F'"},
    {"sys.sql_modules", "SELECT object_id, definition FROM sys.haul_objects WHERE code IN ('V', 'P')"},
    {"sys.columns",
     "SELECT object_id, name, position AS column_id, type_id AS system_type_id, type_id AS user_type_id,"
     " size AS max_length, [precision], scale, CAST(is_nullable AS bit) AS is_nullable,"
     " CAST(is_identity AS bit) AS is_identity, CAST(is_computed AS bit) AS is_computed FROM sys.haul_columns"},
    {"sys.identity_columns", "SELECT * FROM sys.columns WHERE is_identity = 1"},
    {"sys.table_types", "SELECT * FROM sys.types WHERE is_table_type = 1"},
    {"sys.types",
     "SELECT name, type_id AS system_type_id, type_id AS user_type_id, SCHEMA_ID('sys') AS schema_id,"
     " CAST(0 AS bit) AS is_user_defined, CAST(0 AS bit) AS is_table_type FROM sys.haul_types UNION ALL"
     " SELECT name, 243, object_id, schema_id, CAST(1 AS bit), CAST(1 AS bit) FROM sys.haul_objects WHERE code = 'TT'"},
    {"sys.indexes",
     "SELECT parent_id AS object_id, name, object_id AS index_id, CAST(IIF(code = 'IX', 0, 1) AS bit) AS is_unique,"
     " CAST(IIF(code = 'PK', 1, 0) AS bit) AS is_primary_key FROM sys.haul_objects WHERE code IN ('PK', 'UQ', 'IX')"},
    {"sys.index_columns",
     "SELECT o.parent_id AS object_id, o.object_id AS index_id, k.position AS index_column_id,"
     " c.position AS column_id, k.position AS key_ordinal FROM sys.haul_keys k"
     " JOIN sys.haul_objects o ON o.object_id = k.object_id AND o.code IN ('PK', 'UQ', 'IX')"
     " JOIN sys.haul_columns c ON c.object_id = o.parent_id AND c.name = k.name"},
    {"information_schema.schemata", "SELECT DB_NAME() AS CATALOG_NAME, name AS SCHEMA_NAME FROM sys.haul_schemas"},
    {"information_schema.tables",
     "SELECT DB_NAME() AS TABLE_CATALOG, schema_name AS TABLE_SCHEMA, name AS TABLE_NAME,"
     " IIF(code = 'U', 'BASE TABLE', 'VIEW') AS TABLE_TYPE FROM sys.haul_objects WHERE code IN ('U', 'V')"},
    {"information_schema.views",
     "SELECT DB_NAME() AS TABLE_CATALOG, schema_name AS TABLE_SCHEMA, name AS TABLE_NAME,"
     " definition AS VIEW_DEFINITION FROM sys.haul_objects WHERE code = 'V'"},
    {"information_schema.routines",
     "SELECT DB_NAME() AS ROUTINE_CATALOG, schema_name AS ROUTINE_SCHEMA, name AS ROUTINE_NAME,"
     " schema_name AS SPECIFIC_SCHEMA, name AS SPECIFIC_NAME, N'PROCEDURE' AS ROUTINE_TYPE,"
     " definition AS ROUTINE_DEFINITION FROM sys.haul_objects WHERE code = 'P'"},
    {"information_schema.columns",
     "SELECT DB_NAME() AS TABLE_CATALOG, o.schema_name AS TABLE_SCHEMA, o.name AS TABLE_NAME, c.name AS COLUMN_NAME,"
     " position AS ORDINAL_POSITION, default_value AS COLUMN_DEFAULT, IIF(is_nullable = 1, 'YES', 'NO') AS IS_NULLABLE,"
     " type AS DATA_TYPE, length AS CHARACTER_MAXIMUM_LENGTH, IIF(length IS NULL, NULL, size) AS CHARACTER_OCTET_LENGTH,"
     " IIF([precision] > 1 OR type = 'decimal', [precision], NULL) AS NUMERIC_PRECISION,"
     " IIF(type LIKE '%int' OR type LIKE '%money' OR type = 'decimal', scale, NULL) AS NUMERIC_SCALE,"
     " IIF(type LIKE '%date%' OR type = 'time', scale, NULL) AS DATETIME_PRECISION,"
     " CASE WHEN type LIKE 'n%char' THEN N'UNICODE' WHEN type LIKE '%char' THEN 'iso_1' END AS CHARACTER_SET_NAME,"
     " collation AS COLLATION_NAME FROM sys.haul_columns c JOIN sys.haul_objects o ON o.object_id = c.object_id"
     " WHERE o.code IN ('U', 'V') ORDER BY 2, 3, 5"},
    {"information_schema.table_constraints",
     "SELECT DB_NAME() AS CONSTRAINT_CATALOG, schema_name AS CONSTRAINT_SCHEMA, name AS CONSTRAINT_NAME,"
     " DB_NAME() AS TABLE_CATALOG, schema_name AS TABLE_SCHEMA, parent_name AS TABLE_NAME,"
     " CASE code WHEN 'PK' THEN 'PRIMARY KEY' WHEN 'UQ' THEN 'UNIQUE' WHEN 'C' THEN 'CHECK' ELSE 'FOREIGN KEY' END"
     " AS CONSTRAINT_TYPE FROM sys.haul_objects WHERE code IN ('PK', 'UQ', 'C', 'F')"},
    {"information_schema.key_column_usage",
     "SELECT DB_NAME() AS CONSTRAINT_CATALOG, schema_name AS CONSTRAINT_SCHEMA, o.name AS CONSTRAINT_NAME,"
     " DB_NAME() AS TABLE_CATALOG, schema_name AS TABLE_SCHEMA, parent_name AS TABLE_NAME, k.name AS COLUMN_NAME,"
     " position AS ORDINAL_POSITION FROM sys.haul_keys k JOIN sys.haul_objects o ON o.object_id = k.object_id"
     " WHERE code IN ('PK', 'UQ', 'F')"},
    {"information_schema.constraint_column_usage",
     "SELECT TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, CONSTRAINT_CATALOG, CONSTRAINT_SCHEMA,"
     " CONSTRAINT_NAME FROM information_schema.key_column_usage"},
};
// clang-format on

using Cell = std::optional<std::string>;

/// A name that starts with `#` is of an integer.
SystemTable WithColumns(std::initializer_list<std::string_view> names) {
  SystemTable table;
  for (std::string_view name : names) {
    DataType type = Consume(name, "#") ? Plain(Base::kInt) : Plain(Base::kNVarChar).Resized(128);
    if (name == "definition" || name == "default_value") type.length = 0;
    table.columns.push_back({.name = std::string(name), .type = type});
  }
  return table;
}

std::string Id(std::string_view name) { return std::to_string(IdOf(name)); }
std::string Number(auto number) { return std::to_string(static_cast<std::int64_t>(number)); }
Cell UnlessEmpty(const std::string& text) { return text.empty() ? Cell() : text; }

std::string IdOfPart(const Object& table, const std::string& name) {
  return Id(table.schema + '.' + name);
}

void ListObject(const Object& object, SystemTable& table) {
  const std::string id = Id(object.FullName());
  const auto add_part = [&](const std::string& name, std::string_view code) {
    table.rows.push_back({IdOfPart(object, name),
                          name,
                          Id(object.schema),
                          object.schema,
                          std::string(code),
                          id,
                          object.name,
                          {}});
  };
  table.rows.push_back({id,
                        object.name,
                        Id(object.schema),
                        object.schema,
                        std::string(CodeOf(object.form)),
                        "0",
                        {},
                        UnlessEmpty(object.definition)});
  if (object.form != Object::Form::kTable) return;
  for (const Constraint& constraint : object.constraints)
    add_part(constraint.name, CodeOf(constraint.form));
  for (const Attribute& column : object.columns) {
    if (!column.default_name.empty()) add_part(column.default_name, "D");
  }
}

void ListColumns(const Object& object, SystemTable& table) {
  for (const auto& [i, column] : std::views::enumerate(object.columns)) {
    const DataType& type = column.type;
    Cell length;
    Cell collation;
    if (type.is_text() || type.is_binary()) length = Number(type.length == 0 ? -1 : type.length);
    if (type.is_text()) {
      collation =
          type.casing == Casing::kExact ? "Latin1_General_BIN2" : "SQL_Latin1_General_CP1_CI_AS";
    }
    table.rows.push_back({Id(object.FullName()), column.name, Number(i + 1),
                          std::string(type.name()), Number(type.system_id()), length,
                          Number(SizeOf(type)), Number(type.precision), Number(type.scale),
                          collation, UnlessEmpty(column.default_value), Number(column.is_nullable),
                          Number(column.identity.has_value()), Number(!column.formula.empty())});
  }
}

void ListKeys(const Object& object, SystemTable& table) {
  for (const Constraint& constraint : object.constraints) {
    for (const auto& [i, column] : std::views::enumerate(constraint.columns)) {
      table.rows.push_back({IdOfPart(object, constraint.name), column, Number(i + 1)});
    }
  }
}

SystemTable ListEach(const Catalog& catalog, SystemTable table,
                     void (*list)(const Object&, SystemTable&)) {
  for (const Object& object : catalog.objects | std::views::values) {
    if (!object.is_temporary()) list(object, table);
  }
  return table;
}

}  // namespace

bool IsSystemSchema(std::string_view schema) {
  return EqualsIgnoringCase(schema, "sys") || EqualsIgnoringCase(schema, "information_schema");
}

std::optional<std::string_view> SystemView(const SqlName& name) {
  const auto found = kViews.find(ToLower(name.schema + '.' + name.name));
  if (found == kViews.end() || EqualsIgnoringCase(name.catalog, "tempdb")) return std::nullopt;
  return found->second;
}

std::optional<SystemTable> ListCatalog(std::string_view name, const Catalog& catalog) {
  if (name == "haul_objects") {
    return ListEach(catalog,
                    WithColumns({"#object_id", "name", "#schema_id", "schema_name", "code",
                                 "#parent_id", "parent_name", "definition"}),
                    ListObject);
  }
  if (name == "haul_columns") {
    return ListEach(catalog,
                    WithColumns({"#object_id", "name", "#position", "type", "#type_id", "#length",
                                 "#size", "#precision", "#scale", "collation", "default_value",
                                 "#is_nullable", "#is_identity", "#is_computed"}),
                    ListColumns);
  }
  if (name == "haul_keys")
    return ListEach(catalog, WithColumns({"#object_id", "name", "#position"}), ListKeys);
  if (name == "haul_schemas") {
    SystemTable table = WithColumns({"name", "#schema_id"});
    for (const std::string& schema : catalog.schemas) table.rows.push_back({schema, Id(schema)});
    return table;
  }
  if (name != "haul_types") return std::nullopt;
  SystemTable table = WithColumns({"name", "#type_id"});
  for (int i = 1; std::cmp_less(i, std::to_underlying(Base::kUnknown)); ++i) {
    const DataType type = Plain(static_cast<Base>(i));
    table.rows.push_back({std::string(type.name()), Number(type.system_id())});
  }
  return table;
}

std::int32_t IdOf(std::string_view name) {
  const std::string lower = ToLower(name);
  if (lower == kDefaultSchema) return 1;
  return static_cast<std::int32_t>(XXH32(lower.data(), lower.size(), 0) >> 1);
}

std::string_view CodeOf(Object::Form form) {
  return std::array{"U", "V", "P", "TT"}.at(std::to_underlying(form));
}

std::string_view CodeOf(Constraint::Form form) {
  return std::array{"PK", "UQ", "C", "F", "IX", "D"}.at(std::to_underlying(form));
}

int SizeOf(const DataType& type) {
  if (type.base <= Base::kNVarChar)
    return type.length == 0 ? -1 : type.length * (type.is_unicode() ? 2 : 1);
  // From kGuid on. To those of times and decimals, their digits add.
  constexpr std::array kSizes = {16, 1, 1, 2, 4, 8, 4, 8, 5, 4, 8, 3, 3, 4, 8, 6, 8, 0};
  const int size = kSizes.at(std::to_underlying(type.base) - std::to_underlying(Base::kGuid));
  const auto over = [](int digits, int limit) { return digits > limit ? 1 : 0; };
  if (type.base == Base::kDecimal) {
    return size +
           4 * (over(type.precision, 9) + over(type.precision, 19) + over(type.precision, 28));
  }
  return type.is_temporal() && type.base != Base::kDateTime
             ? size + over(type.scale, 2) + over(type.scale, 4)
             : size;
}

}  // namespace haul::tsql
