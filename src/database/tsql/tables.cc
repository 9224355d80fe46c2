#include "database/tsql/tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/tsql/changes.h"
#include "database/tsql/errors.h"
#include "database/tsql/parser.h"
#include "database/tsql/system_views.h"

namespace haul::tsql {
namespace {

using enum Constraint::Form;

auto Named(std::string_view name) {
  return [name](const auto& part) { return EqualsIgnoringCase(part.name, name); };
}

Result<Attribute*> ColumnIn(Object& table, const std::string& name) {
  const auto found = std::ranges::find_if(table.columns, Named(name));
  if (found == table.columns.end())
    return Mistake("{} has no column {}", table.FullName(), Quote(name));
  return &*found;
}

Result<> FindParentKey(const Object& table, Constraint& key, Translator& translator) {
  const bool is_own =
      EqualsIgnoringCase(SchemaFor(key.parent), table.schema) && Named(table.name)(key.parent);
  const Object* parent = is_own ? &table : HAUL_TRY(translator.FindObject(key.parent));
  const auto primary = std::ranges::find(parent->constraints, kPrimaryKey, &Constraint::form);
  if (key.parent_columns.empty() && primary != parent->constraints.end())
    key.parent_columns = primary->columns;
  if (key.parent_columns.size() == key.columns.size()) return {};
  return Mistake("a foreign key of {} does not fit a key of {}", table.FullName(),
                 parent->FullName());
}

Result<> Complete(Constraint& constraint, Object& table, Translator& translator) {
  if (constraint.name.empty()) {
    constraint.name =
        fmt::format("{}__{}__{}", CodeOf(constraint.form), table.name, NewGuid().substr(0, 8));
  }
  if (std::ranges::count_if(table.constraints, Named(constraint.name)) > 1) {
    return Taken(constraint.name);
  }
  if (constraint.columns.empty() && constraint.form != kCheck && constraint.form != kIndex) {
    return Mistake("the constraint {} has no column", constraint.name);
  }
  for (std::string& name : constraint.columns) {
    Attribute* column = HAUL_TRY(ColumnIn(table, name));
    name = column->name;
    if (constraint.form == kPrimaryKey) column->is_nullable = false;
    if (constraint.form != kDefault) continue;
    column->default_value = constraint.expression;
    column->default_name = constraint.name;
    std::ignore = HAUL_TRY(DefaultOf(translator, *column));
  }
  return constraint.form == kForeignKey ? FindParentKey(table, constraint, translator) : Result<>();
}

bool DropConstraint(Object& table, const std::string& name) {
  for (Attribute& column : table.columns) {
    if (!EqualsIgnoringCase(column.default_name, name)) continue;
    column.default_name = column.default_value = "";
    return true;
  }
  return std::erase_if(table.constraints, Named(name)) > 0;
}

}  // namespace

Result<Object> Completed(Object table, Translator& translator) {
  if (std::ranges::count(table.constraints, kPrimaryKey, &Constraint::form) > 1) {
    return Mistake("{} would have two primary keys", table.FullName());
  }
  for (Constraint& constraint : table.constraints)
    HAUL_TRY(Complete(constraint, table, translator));
  std::erase_if(table.constraints, [](const Constraint& each) { return each.form == kDefault; });
  Scope scope;
  std::ignore = HAUL_TRY(translator.BindTable(table, table.name, scope));
  for (auto&& [column, bound] : std::views::zip(table.columns, scope.bindings[0].columns)) {
    if (std::ranges::count_if(table.columns, Named(column.name)) > 1) {
      return Mistake("{} would have two columns {}", table.FullName(), Quote(column.name));
    }
    column.type = bound.term.type;
  }
  for (const Constraint& constraint : table.constraints) {
    if (constraint.expression.empty()) continue;
    std::ignore =
        HAUL_TRY(translator.Condition(HAUL_TRY(ParseExpression(constraint.expression)), scope));
  }
  return table;
}

Result<Object> Altered(Object table, const Alteration& alteration) {
  for (const std::string& name : alteration.dropped_constraints) {
    if (!DropConstraint(table, name) && !alteration.ignores_missing) return Absent(name);
  }
  for (const std::string& name : alteration.dropped_columns) {
    if (std::erase_if(table.columns, Named(name)) == 0 && !alteration.ignores_missing)
      return Absent(name);
  }
  if (const std::optional<Attribute>& changed = alteration.changed) {
    Attribute* column = HAUL_TRY(ColumnIn(table, changed->name));
    column->type = changed->type;
    column->is_nullable = changed->is_nullable;
  }
  table.columns.append_range(alteration.added.columns);
  table.constraints.append_range(alteration.added.constraints);
  if (const std::optional<SqlName>& name = alteration.new_name) {
    table.schema = SchemaFor(*name);
    table.name = name->name;
  }
  return table;
}

Result<std::vector<Attribute>> AttributesOf(const Rows& rows, const std::vector<Attribute>& given) {
  std::vector<Attribute> columns;
  for (const auto& [name, term] : rows.columns) {
    columns.push_back({.name = columns.size() < given.size() ? given[columns.size()].name : name,
                       .type = term.type.base == Base::kNull ? Plain(Base::kInt) : term.type});
    if (columns.back().name.empty())
      return Mistake("column {} of the query has no name", columns.size());
    if (term.type.casing == Casing::kIgnored) columns.back().type.casing = Casing::kDefault;
  }
  return columns;
}

std::string CreateSql(const Object& table) {
  std::vector<std::string> columns;
  for (const Attribute& column : table.columns) {
    if (!column.formula.empty()) continue;
    columns.push_back(fmt::format("{} {}{}", column.Stored(), column.type.Stored(),
                                  column.is_nullable ? "" : " NOT NULL"));
  }
  return fmt::format("CREATE {}TABLE {} ({})", table.is_temporary() ? "TEMPORARY " : "",
                     table.Stored(), fmt::join(columns, ", "));
}

}  // namespace haul::tsql
