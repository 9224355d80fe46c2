#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/tsql/cast.h"
#include "database/tsql/duck_text.h"
#include "database/tsql/errors.h"
#include "database/tsql/parser.h"
#include "database/tsql/system_views.h"
#include "database/tsql/translator.h"

namespace haul::tsql {
namespace {

Rows Selected(std::vector<NamedTerm> columns, std::string_view rest) {
  const std::string items = Project(columns);
  return {.sql = fmt::format("SELECT {} {}", items, rest), .columns = std::move(columns)};
}

Rows RowsOf(const SystemTable& table) {
  // Only so has a table without rows its columns.
  std::string values =
      fmt::format("({})", fmt::join(std::views::repeat("NULL", table.columns.size()), ", "));
  for (const auto& row : table.rows) {
    const auto literals = row | std::views::transform([](const auto& cell) {
                            return cell ? DuckText(*cell) : "NULL";
                          });
    values += fmt::format(", ({})", fmt::join(literals, ", "));
  }
  std::vector<NamedTerm> columns;
  for (const auto& [i, column] : std::views::enumerate(table.columns)) {
    columns.push_back({.name = column.name, .term = Typed(fmt::format("col{}", i), column.type)});
  }
  return Selected(std::move(columns),
                  fmt::format("FROM (VALUES {}) WHERE col0 IS NOT NULL", values));
}

/// OPENJSON, of the SQL for a JSON value.
Result<Rows> JsonRows(const std::string& json, std::span<const JsonColumn> wanted) {
  const DataType text = Plain(Base::kNVarChar);
  if (wanted.empty()) {
    return Selected(
        {{.name = "key", .term = Typed("j.key", text.Resized(4000))},
         {.name = "value", .term = Typed("json_extract_string(j.value, '$')", text)},
         {.name = "type",
          .term = Typed("CASE j.type WHEN 'NULL' THEN 0 WHEN 'VARCHAR' THEN 1 WHEN 'BOOLEAN' THEN "
                        "3 WHEN 'ARRAY' THEN 4 WHEN 'OBJECT' THEN 5 ELSE 2 END",
                        Plain(Base::kTinyInt))}},
        fmt::format("FROM json_each({}) AS j", json));
  }
  std::vector<NamedTerm> columns;
  for (const JsonColumn& column : wanted) {
    const Term value = Typed(Fill(fmt::format("CASE WHEN json_type(j.item, $0) {}IN ('OBJECT', "
                                              "'ARRAY') THEN json_extract_string(j.item, $0) END",
                                              column.is_json ? "" : "NOT "),
                                  {DuckText(column.path)}),
                             text);
    Term converted = HAUL_TRY(Cast(value, column.type));
    columns.push_back({.name = column.name, .term = std::move(converted)});
  }
  const std::string items = Fill(
      "CASE json_type($0) WHEN 'ARRAY' THEN json_extract($0, '$[*]') WHEN 'OBJECT' THEN [$0] END",
      {json});
  return Selected(std::move(columns), fmt::format("FROM (SELECT unnest({}) AS item) AS j", items));
}

}  // namespace

Result<std::string> Translator::From(std::span<const Source> sources, Scope& scope) {
  std::string sql;
  for (const Source& source : sources) {
    const std::string bound = HAUL_TRY(BindSource(source, scope));
    if (source.join.ends_with("APPLY")) {
      sql += fmt::format(" {} JOIN {} ON true", source.join == "OUTER APPLY" ? "LEFT" : "INNER",
                         bound);
    } else {
      sql += fmt::format(" {} {}", source.join, bound);
    }
    if (source.on) sql += " ON " + HAUL_TRY(Condition(*source.on, scope));
    HAUL_TRY(CheckLimits(sql.size()));
  }
  return sql;
}

Result<std::string> Translator::BindSource(const Source& source, Scope& scope) {
  locks_ |= source.locks;
  if (!source.joined.empty()) return '(' + HAUL_TRY(From(source.joined, scope)) + ')';
  if (source.call) return BindRows(HAUL_TRY(FunctionRows(source, scope)), source, scope);
  if (!source.query) return BindNamed(source, scope);
  // DuckDB sees by itself that a query is lateral.
  const Scope* outer = source.join.ends_with("APPLY") ? &scope : scope.outer;
  return BindRows(HAUL_TRY(Translate(*source.query, outer)), source, scope);
}

Result<std::string> Translator::BindNamed(const Source& source, Scope& scope) {
  const SqlName& name = source.table;
  for (NamedQuery& named : named_ | std::views::reverse) {
    if (!name.schema.empty() || !EqualsIgnoringCase(named.name, name.name)) continue;
    named.is_used = true;
    return BindRows(named.rows, source, scope);
  }
  if (IsSystemSchema(name.schema)) return BindRows(HAUL_TRY(SystemRows(name)), source, scope);
  const Object* object = HAUL_TRY(FindObject(name));
  if (object == nullptr) return BindRows({.is_open = true}, source, scope);
  if (object->form == Object::Form::kTable) {
    return BindTable(*object, source.alias.empty() ? name.name : source.alias, scope);
  }
  const Creation view = HAUL_TRY(ParseCreation(object->definition));
  Rows rows =
      HAUL_TRY(Within("view " + object->FullName(), TranslateApart(view.query.value_or(Query()))));
  for (auto&& [column, given] : std::views::zip(rows.columns, view.object.columns))
    column.name = given.name;
  return BindRows(rows, source, scope);
}

Result<const Object*> Translator::FindObject(const SqlName& name) {
  if (!name.catalog.empty() && !IsTemporary(name)) {
    if (database_.empty()) database_ = name.catalog;
    if (!EqualsIgnoringCase(database_, name.catalog))
      return Refusal("a statement on two databases");
  }
  if (is_check()) return nullptr;
  SqlName stored = name;
  if (name.name.starts_with('@')) {
    const auto variable = surroundings_.variables->find(ToLower(name.name));
    if (variable != surroundings_.variables->end()) stored.name = variable->second.table;
  }
  const Object* object = surroundings_.catalog->Find(stored);
  if (object != nullptr && object->form != Object::Form::kProcedure) return object;
  return Fail(
      SqlError("42S02", "there is no table or view " + Quote(name.Plain()),
               fmt::format("A new local database gets its tables from the file {}.sql beside it.",
                           surroundings_.catalog->database)));
}

Result<std::string> Translator::BindTable(const Object& table, const std::string& name,
                                          Scope& scope) {
  const std::string alias = fmt::format("t{}", ++aliases_);
  Scope own{
      .bindings = {
          {.name = name, .schema = table.schema, .table = &table, .row_id = alias + ".rowid"}}};
  std::vector<NamedTerm>& columns = own.bindings[0].columns;
  for (const Attribute& column : table.columns) {
    Term term{.sql = alias + '.' + (table.is_foreign ? DuckName(column.name) : column.Stored()),
              .type = column.type};
    if (table.is_foreign && column.type.base != Base::kDateTimeOffset)
      term = Typed(term.sql, column.type);
    term.sql = Collated(term);
    columns.push_back({.name = column.name, .term = std::move(term)});
  }
  for (const auto& [i, column] : std::views::enumerate(table.columns)) {
    if (column.formula.empty()) continue;
    Term term = HAUL_TRY(Value(HAUL_TRY(ParseExpression(column.formula)), own));
    // An outer join must give NULL for it, whatever its formula makes of NULL.
    columns[static_cast<std::size_t>(i)].term = Typed(
        fmt::format("CASE WHEN {}.rowid IS NOT NULL THEN {} END", alias, term.sql), term.type);
  }
  scope.bindings.push_back(std::move(own.bindings[0]));
  return fmt::format("{} AS {}", table.Stored(), alias);
}

Result<std::string> Translator::BindRows(const Rows& rows, const Source& source, Scope& scope) {
  const std::string alias = fmt::format("t{}", ++aliases_);
  Binding binding{.name = source.alias.empty() ? source.table.name : source.alias,
                  .schema = SchemaFor(source.table),
                  .columns = rows.columns,
                  .is_open = rows.is_open,
                  .table = rows.table,
                  .row_id = alias + ".id",
                  .is_derived = true};
  if (!source.column_names.empty() && !rows.is_open &&
      source.column_names.size() != rows.columns.size()) {
    return Mistake("{} does not have as many columns as names", Quote(binding.name));
  }
  for (auto&& [column, name] : std::views::zip(binding.columns, source.column_names))
    column.name = name;
  for (NamedTerm& column : binding.columns) {
    column.term.sql = Collated({.sql = alias + '.' + column.term.sql, .type = column.term.type});
  }
  scope.bindings.push_back(std::move(binding));
  return fmt::format("({}) AS {}", rows.sql, alias);
}

/// A view does not see the statement's named queries.
Result<Rows> Translator::TranslateApart(const Query& query) {
  std::list<NamedQuery> named = std::exchange(named_, {});
  Result<Rows> rows = Translate(query);
  named_ = std::move(named);
  return rows;
}

Result<Rows> Translator::SystemRows(const SqlName& name) {
  if (const auto table = ListCatalog(name.name, is_check() ? Catalog() : *surroundings_.catalog))
    return RowsOf(*table);
  const std::optional<std::string_view> view = SystemView(name);
  if (!view) return Refusal("the catalog view " + name.Plain());
  const std::vector<Script> scripts = HAUL_TRY(ParseScripts(*view));
  return TranslateApart(std::get<Query>(scripts[0].statements[0].what));
}

Result<Rows> Translator::FunctionRows(const Source& source, const Scope& scope) {
  const Expression call = source.call.value_or(Expression());
  const std::vector<Term> arguments = HAUL_TRY(Values(call.operands, scope));
  const Term text = HAUL_TRY(AsText(arguments[0]));
  if (call.text == "openjson" && arguments.size() <= 2) {
    const std::string path = arguments.size() == 2 ? arguments[1].sql : "'$'";
    return JsonRows(Fill("json_extract($0, $1)", {text.sql, path}), source.json_columns);
  }
  if (call.text == "openjson" || arguments.size() < 2)
    return Mistake("{} has the wrong number of arguments", call.text);
  std::vector<NamedTerm> columns = {
      {.name = "value", .term = Typed("s.part", text.type.Varying())}};
  if (arguments.size() > 2 && arguments[2].constant == "1")
    columns.emplace_back("ordinal", Typed("s.place", Plain(Base::kBigInt)));
  return Selected(std::move(columns),
                  Fill("FROM unnest(string_split($0, $1)) WITH ORDINALITY AS s(part, place)",
                       {text.sql, arguments[1].sql}));
}

}  // namespace haul::tsql
