#include "database/embedded/definer.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/tsql/duck_text.h"
#include "database/tsql/errors.h"
#include "database/tsql/tables.h"

namespace haul::embedded {
namespace {

using tsql::Attribute;
using tsql::Mistake;
using tsql::Object;
using enum Object::Form;

SqlName NameOf(const Object& object) { return {.schema = object.schema, .name = object.name}; }

}  // namespace

Result<std::int64_t> Definer::operator()(const tsql::Creation& creation) {
  Object object = creation.object;
  const Object* existing = surroundings_.catalog->Find(NameOf(object), object.form == kTableType);
  if (existing != nullptr && (!creation.may_exist || existing->form != object.form))
    return tsql::Taken(object.FullName());
  if (existing == nullptr && creation.must_exist) return tsql::Absent(object.FullName());
  tsql::Rows rows;
  if (creation.query) {
    rows = HAUL_TRY(translator_.Translate(*creation.query));
    object.columns = HAUL_TRY(AttributesOf(rows, object.columns));
  }
  const Object* made = HAUL_TRY(Make(HAUL_TRY(Completed(std::move(object), translator_))));
  if (made->form != kTable || !creation.query) return 0;
  return session_.Execute(fmt::format("INSERT INTO {} FROM ({})", made->Stored(), rows.sql));
}

Result<std::int64_t> Definer::operator()(const tsql::Alteration& alteration) {
  const Object* table = HAUL_TRY(FindTable(alteration.table));
  if (table->is_foreign)
    return tsql::Refusal("a change to the definition of another program's table");
  if (const std::optional<SqlName>& name = alteration.new_name) {
    if (surroundings_.catalog->Find(*name) != nullptr) return tsql::Taken(name->Plain());
    HAUL_TRY(RefuseIfReferenced(*table));
  }
  Object changed = HAUL_TRY(Completed(HAUL_TRY(Altered(*table, alteration)), translator_));
  const SqlName name = NameOf(changed);
  if (CreateSql(changed) == CreateSql(*table) && !alteration.changed) {
    std::ignore = HAUL_TRY(store_.Save(std::move(changed)));
  } else {
    HAUL_TRY(Rebuild(*table, std::move(changed)));
  }
  HAUL_TRY(CheckRows(*HAUL_TRY(FindTable(name))));
  return 0;
}

/// DuckDB's ALTER TABLE converts by its own rules, and fails after a DELETE in its transaction.
Result<> Definer::Rebuild(const Object& old, Object changed) {
  const std::string copy = tsql::DuckTable("", "haul$copy");
  tsql::Scope scope;
  const std::string from = HAUL_TRY(translator_.BindTable(old, old.name, scope));
  std::vector<tsql::NamedTerm> values = scope.bindings[0].columns;
  std::ignore = HAUL_TRY(session_.Execute(
      fmt::format("CREATE TEMPORARY TABLE {} AS SELECT {} FROM {}", copy, Project(values), from)));
  for (const Attribute& column : changed.columns) {
    if (old.Find(column.name) == nullptr && column.is_nullable)
      values.push_back({.name = column.name, .term = {.sql = "NULL"}});
  }
  HAUL_TRY(Drop(old));
  const Object* made = HAUL_TRY(Make(std::move(changed)));
  std::ignore = HAUL_TRY(session_.Execute(HAUL_TRY(InsertSql(translator_, *made, values, copy))));
  std::ignore = HAUL_TRY(session_.Execute("DROP TABLE " + copy));
  return {};
}

Result<std::int64_t> Definer::operator()(const tsql::Removal& removal) {
  for (const SqlName& name : removal.names) {
    const Object* object = surroundings_.catalog->Find(name, removal.form == kTableType);
    if (object == nullptr && removal.ignores_missing) continue;
    if (object == nullptr || object->form != removal.form) return tsql::Absent(name.Plain());
    HAUL_TRY(RefuseIfReferenced(*object));
    HAUL_TRY(Drop(*object));
  }
  return 0;
}

Result<std::int64_t> Definer::operator()(const tsql::SchemaChange& change) {
  const tsql::Catalog& catalog = *surroundings_.catalog;
  if (!change.is_dropped) {
    if (catalog.HasSchema(change.name)) return tsql::Taken(change.name);
    HAUL_TRY(store_.AddSchema(change.name));
  } else if (catalog.HasSchema(change.name)) {
    const auto is_in_it = [&](const Object& object) {
      return EqualsIgnoringCase(object.schema, change.name);
    };
    if (std::ranges::any_of(catalog.objects | std::views::values, is_in_it) ||
        EqualsIgnoringCase(change.name, tsql::kDefaultSchema)) {
      return Mistake("the schema {} is in use", Quote(change.name));
    }
    HAUL_TRY(store_.DropSchema(change.name));
  } else if (!change.ignores_missing) {
    return tsql::Absent(change.name);
  }
  return 0;
}

Result<std::int64_t> Definer::operator()(const tsql::Truncation& truncation) {
  const Object* table = HAUL_TRY(FindTable(truncation.table));
  HAUL_TRY(RefuseIfReferenced(*table));
  if (table->is_foreign) {
    std::ignore = HAUL_TRY(session_.Execute("DELETE FROM " + table->Stored()));
    return 0;
  }
  Object emptied = *table;
  for (Attribute& column : emptied.columns) {
    if (auto& identity = column.identity) identity->last = identity->seed - identity->step;
  }
  HAUL_TRY(Drop(*table));
  std::ignore = HAUL_TRY(Make(std::move(emptied)));
  return 0;
}

Result<std::int64_t> Definer::operator()(const tsql::Change& change) {
  if (change.deletes) HAUL_TRY(RememberIdentity(*change.table));
  std::int64_t affected = 0;
  for (const tsql::Step& step : change.steps) {
    const std::int64_t rows = HAUL_TRY(session_.Execute(step.sql));
    if (step.counts) affected += rows;
    HAUL_TRY(Check(step.rules));
  }
  return affected;
}

Result<> Definer::CheckRows(const Object& table) {
  return Check(HAUL_TRY(RulesFor(translator_, table, {.inserts = true, .deletes = false})));
}

Result<> Definer::Check(std::span<const tsql::Rule> rules) {
  for (const tsql::Rule& rule : rules) {
    const std::vector<TextRow> broken = HAUL_TRY(session_.Texts(rule.query));
    if (broken.empty()) continue;
    const std::optional<std::string>& value = broken[0][0];
    return Fail(SqlError(
        "23000", tsql::Numbered(rule.number, rule.message + (value ? ": " + Quote(*value) : ""))));
  }
  return {};
}

Result<std::optional<std::string>> Definer::LastIdentity(const Object& table) {
  const Attribute* column = table.identity_column();
  if (column == nullptr) return std::nullopt;
  return HAUL_TRY(session_.Texts(
      fmt::format("SELECT max({}) FROM {}", column->Stored(), table.Stored())))[0][0];
}

/// So that the values of rows that go are not given again.
Result<> Definer::RememberIdentity(const Object& table) {
  const std::optional<std::string> last = HAUL_TRY(LastIdentity(table));
  Object noted = table;
  for (Attribute& column : noted.columns) {
    if (!last || !column.identity || column.identity->last >= IntegerOf(last)) continue;
    column.identity->last = IntegerOf(last);
    std::ignore = HAUL_TRY(store_.Save(noted));
  }
  return {};
}

Result<const Object*> Definer::FindTable(const SqlName& name) {
  const Object* table = HAUL_TRY(translator_.FindObject(name));
  if (table->form != kTable) return Mistake("{} is not a table", table->FullName());
  return table;
}

Result<const Object*> Definer::Make(Object object) {
  HAUL_TRY(store_.AddSchema(object.schema));
  if (object.form == kTable) std::ignore = HAUL_TRY(session_.Execute(CreateSql(object)));
  return store_.Save(std::move(object));
}

Result<> Definer::Drop(const Object& object) {
  if (object.form == kTable)
    std::ignore = HAUL_TRY(session_.Execute("DROP TABLE " + object.Stored()));
  return store_.Forget(object);
}

Result<> Definer::RefuseIfReferenced(const Object& table) const {
  for (const auto& [child, key] : ReferencesTo(table, *surroundings_.catalog)) {
    if (child == &table) continue;
    return Mistake("the foreign key {} of {} refers to {}", key->name, child->FullName(),
                   table.FullName());
  }
  return {};
}

}  // namespace haul::embedded
