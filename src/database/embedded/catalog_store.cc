#include "database/embedded/catalog_store.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "database/embedded/object_json.h"
#include "database/embedded/plain_table.h"
#include "database/tsql/duck_text.h"
#include "database/tsql/system_views.h"

namespace haul::embedded {
namespace {

using tsql::Attribute;
using tsql::Constraint;
using tsql::DuckName;
using tsql::DuckText;
using tsql::Object;

std::string ObjectsTable() { return tsql::DuckTable("haul", "objects"); }

std::string InFile(const std::string& schema) {
  return DuckName(tsql::kAttachedName) + '.' + DuckName(schema);
}

/// A table that another program has made, in the nearest types of T-SQL.
Object Adopted(const SqlTable& table) {
  Object adopted{.is_foreign = true};
  for (const SqlColumn& column : table.columns) {
    const tsql::DataType type = tsql::TypeFor(column.type);
    adopted.columns.push_back(
        {.name = column.name,
         .type = type.is_text() ? type.Resized(static_cast<int>(column.length)) : type,
         .is_nullable = column.is_nullable,
         .default_name = column.has_default ? "DF__" + column.name : ""});
  }
  for (const std::vector<std::string>& key : table.unique_keys) {
    adopted.constraints.push_back({.form = key == table.primary_key ? Constraint::Form::kPrimaryKey
                                                                    : Constraint::Form::kUnique,
                                   .name = "key__" + NewGuid(),
                                   .columns = key});
  }
  return adopted;
}

}  // namespace

Result<const tsql::Catalog*> CatalogStore::Get() {
  const std::int64_t version = session_.CatalogVersion();
  if (version_ != version) {
    version_.reset();
    HAUL_TRY(Load());
    version_ = version;
  }
  return &catalog_;
}

Result<> CatalogStore::Load() {
  catalog_ = {.database = session_.file().path.stem().string()};
  for (const TextRow& row : HAUL_TRY(
           session_.Texts(fmt::format("SELECT schema_name FROM duckdb_schemas() WHERE "
                                      "database_name = {} AND schema_name NOT IN ('haul', 'main')",
                                      DuckText(tsql::kAttachedName))))) {
    catalog_.schemas.push_back(row[0].value_or(""));
  }
  for (const TextRow& row :
       HAUL_TRY(session_.Texts("SELECT schema_name, name, about FROM " + ObjectsTable()))) {
    std::optional<Object> object = ObjectFromJson(row[2].value_or(""));
    if (!object) {
      return Fail(
          SqlError("", "the table haul.objects is damaged at " + Quote(row[1].value_or(""))));
    }
    object->schema = row[0].value_or("");
    object->name = row[1].value_or("");
    catalog_.Put(*std::move(object));
  }
  return LoadTables();
}

Result<> CatalogStore::LoadTables() {
  // DuckDB's own views would take long to list, so another program's views are not seen.
  for (const TextRow& row :
       HAUL_TRY(session_.Texts("SELECT CASE WHEN NOT temporary THEN schema_name END, table_name, "
                               "comment, column_count FROM duckdb_tables()"
                               " WHERE table_name NOT LIKE 'haul$%' AND NOT (schema_name = 'haul' "
                               "AND table_name IN ('format', 'objects'))"))) {
    const SqlName name{.schema = row[0].value_or(""), .name = row[1].value_or("")};
    std::optional<Object> table = ObjectFromJson(row[2].value_or(""));
    if (!table ||
        std::ranges::count(table->columns, "", &Attribute::formula) != IntegerOf(row[3])) {
      const std::optional<PlainTable> plain =
          HAUL_TRY(Within(name.Plain(), FindPlainTable(session_, name)));
      if (!plain) continue;
      table = Adopted(plain->described);
    }
    table->schema = name.schema;
    table->name = name.name;
    catalog_.Put(*std::move(table));
  }
  return {};
}

Result<const Object*> CatalogStore::Save(Object object) {
  session_.NoteDefinition();
  const std::string about = DuckText(ObjectToJson(object));
  if (object.form == Object::Form::kTable) {
    std::ignore = HAUL_TRY(
        session_.Execute(fmt::format("COMMENT ON TABLE {} IS {}", object.Stored(), about)));
  } else {
    HAUL_TRY(Forget(object));
    std::ignore = HAUL_TRY(session_.Execute(
        fmt::format("INSERT INTO {} VALUES ({}, {}, '{}', {})", ObjectsTable(),
                    DuckText(object.schema), DuckText(object.name), CodeOf(object.form), about)));
  }
  return &catalog_.Put(std::move(object));
}

Result<> CatalogStore::Forget(const Object& object) {
  session_.NoteDefinition();
  if (object.form != Object::Form::kTable) {
    std::ignore = HAUL_TRY(session_.Execute(fmt::format(
        "DELETE FROM {} WHERE schema_name = {} AND name = {} AND kind = '{}'", ObjectsTable(),
        DuckText(object.schema), DuckText(object.name), CodeOf(object.form))));
  }
  catalog_.Remove(object);
  return {};
}

Result<> CatalogStore::AddSchema(const std::string& name) {
  if (name.empty() || catalog_.HasSchema(name)) return {};
  session_.NoteDefinition();
  std::ignore = HAUL_TRY(session_.Execute("CREATE SCHEMA IF NOT EXISTS " + InFile(name)));
  catalog_.schemas.push_back(name);
  return {};
}

Result<> CatalogStore::DropSchema(const std::string& name) {
  session_.NoteDefinition();
  std::ignore = HAUL_TRY(session_.Execute("DROP SCHEMA " + InFile(name)));
  std::erase_if(catalog_.schemas,
                [&](const std::string& each) { return EqualsIgnoringCase(each, name); });
  return {};
}

SqlTable Described(const Object& table) {
  SqlTable described;
  for (const Attribute& attribute : table.columns) {
    SqlColumn& column = described.columns.emplace_back(ColumnOf(attribute.name, attribute.type));
    column.is_nullable = attribute.is_nullable;
    column.has_default = !attribute.default_name.empty();
    column.is_identity = attribute.identity.has_value();
    column.is_computed = !attribute.formula.empty();
  }
  for (const Constraint& key : table.constraints) {
    if (key.form == Constraint::Form::kPrimaryKey) described.primary_key = key.columns;
    if (key.is_key() && key.is_enforced && key.expression.empty())
      described.unique_keys.push_back(key.columns);
  }
  return described;
}

}  // namespace haul::embedded
