#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/tsql/cast.h"
#include "database/tsql/errors.h"
#include "database/tsql/operators.h"
#include "database/tsql/translator.h"

namespace haul::tsql {
namespace {

using enum Expression::Form;

/// Gives each column of all parts the type that they have in common.
Result<> UnifyColumns(std::span<Rows> parts) {
  const std::size_t width = parts[0].columns.size();
  if (std::ranges::any_of(parts, [&](const Rows& part) { return part.columns.size() != width; })) {
    return Mistake("the parts of a query differ in their number of columns");
  }
  for (std::size_t i = 0; i < width; ++i) {
    std::vector<Term> terms;
    for (const Rows& part : parts) terms.push_back(part.columns[i].term);
    terms = HAUL_TRY(Unify(terms));
    for (auto&& [part, term] : std::views::zip(parts, terms))
      part.columns[i].term = std::move(term);
  }
  return {};
}

Result<> AddAll(const Expression& star, const Scope& scope, Rows& rows) {
  bool is_found = false;
  for (const Binding& binding : scope.bindings) {
    if (!star.names.empty() && !EqualsIgnoringCase(star.names.back(), binding.name)) continue;
    rows.columns.append_range(binding.columns);
    rows.is_open |= binding.is_open;
    is_found = true;
  }
  if (!is_found) return Mistake("there is no table for {}.*", fmt::join(star.names, "."));
  return {};
}

}  // namespace

std::string Project(std::vector<NamedTerm>& columns) {
  std::string sql;
  for (auto&& [i, column] : std::views::enumerate(columns)) {
    sql += fmt::format("{}{} AS c{}", i == 0 ? "" : ", ", column.term.sql, i + 1);
    column.term = {.sql = fmt::format("c{}", i + 1), .type = column.term.type};
  }
  return sql;
}

Result<Rows> Translator::Translate(const Query& query, const Scope* outer) {
  const std::size_t known = named_.size();
  HAUL_TRY(With(query.with));
  Result<Rows> rows = Guarded([&] {
    if (query.is_values) return TranslateValues(query, outer);
    if (query.selects.size() > 1 || query.selects[0].inner) return TranslateMany(query, outer);
    return TranslateOne(query.selects[0], query, outer);
  });
  named_.resize(known);
  return rows;
}

Result<> Translator::With(std::span<const Source> queries, bool keeps_row_ids) {
  for (const Source& named : queries) {
    keeps_row_ids_ = keeps_row_ids;
    Rows rows = HAUL_TRY(TranslateNamed(named));
    named_.push_back({.name = named.alias, .rows = std::move(rows)});
  }
  return {};
}

/// Each use of it gets a copy of its SQL. It is recursive if a later SELECT names it.
Result<Rows> Translator::TranslateNamed(const Source& named) {
  const auto rename = [&](Rows& rows) {
    for (auto&& [column, name] : std::views::zip(rows.columns, named.column_names))
      column.name = name;
  };
  const Query& query = *named.query;
  const std::string self = fmt::format("r{}", ++aliases_);
  if (query.selects.size() > 1) {
    keeps_row_ids_ = false;
    Rows anchor = HAUL_TRY(Translate({.selects = {query.selects[0]}}));
    anchor.sql = "FROM " + self;
    rename(anchor);
    named_.push_back({.name = named.alias, .rows = std::move(anchor)});
  }
  Rows rows = HAUL_TRY(Translate(query));
  rename(rows);
  if (query.selects.size() > 1) {
    if (named_.back().is_used)
      rows.sql = fmt::format("WITH RECURSIVE {0} AS ({1}) FROM {0}", self, rows.sql);
    named_.pop_back();
  }
  return rows;
}

Result<Rows> Translator::TranslateOne(const Select& select, const Query& query,
                                      const Scope* outer) {
  const bool keeps_row_ids = std::exchange(keeps_row_ids_, false);
  Scope scope{.outer = outer};
  std::string rest;
  if (!select.from.empty()) rest = " FROM " + HAUL_TRY(From(select.from, scope));
  if (select.where) rest += " WHERE " + HAUL_TRY(Condition(*select.where, scope));
  rest += HAUL_TRY(GroupBy(select, scope));
  const bool outer_has_aggregated = std::exchange(has_aggregated_, false);
  Rows rows;
  for (const SelectItem& item : select.items) HAUL_TRY(AddItem(item, scope, rows));
  const bool has_aggregated = std::exchange(has_aggregated_, outer_has_aggregated);
  rest += HAUL_TRY(OrderBy(query.order_by, scope, rows.columns));
  rest += HAUL_TRY(Limit(select.top, scope));
  rest += HAUL_TRY(Paging(query, scope));
  std::string items = Project(rows.columns);
  const bool is_grouped = has_aggregated || select.is_distinct || !select.group_by.empty();
  if (keeps_row_ids && !is_grouped && scope.bindings.size() == 1 &&
      scope.bindings[0].table != nullptr) {
    rows.table = scope.bindings[0].table;
    items += fmt::format(", {} AS id", scope.bindings[0].row_id);
  }
  rows.sql = fmt::format("SELECT {}{}{}", select.is_distinct ? "DISTINCT " : "", items, rest);
  return rows;
}

Result<> Translator::AddItem(const SelectItem& item, const Scope& scope, Rows& rows) {
  if (item.value.form == kStar) return AddAll(item.value, scope, rows);
  Term term = HAUL_TRY(Value(item.value, scope));
  // A bare NULL or text would take its type from wherever it is used.
  if (term.constant || term.type.base == Base::kNull)
    term.sql = Collated(Typed(term.sql, term.type));
  const bool is_named_so = item.alias.empty() && item.value.form == kColumn;
  rows.columns.push_back(
      {.name = is_named_so ? item.value.text : item.alias, .term = std::move(term)});
  return {};
}

Result<Rows> Translator::TranslateMany(const Query& query, const Scope* outer) {
  keeps_row_ids_ = false;
  std::vector<Rows> parts;
  for (const Select& select : query.selects) {
    parts.push_back(
        HAUL_TRY(select.inner ? Translate(*select.inner, outer) : TranslateOne(select, {}, outer)));
  }
  if (std::ranges::any_of(parts, &Rows::is_open)) return Rows{.is_open = true};
  HAUL_TRY(UnifyColumns(parts));
  std::string sql;
  for (auto&& [part, select] : std::views::zip(parts, query.selects)) {
    sql += fmt::format(" {} SELECT {} FROM ({})", select.combiner, Project(part.columns), part.sql);
  }
  Rows rows{.sql = std::move(sql), .columns = std::move(parts[0].columns)};
  const Scope scope{.bindings = {{.columns = rows.columns}}, .outer = outer};
  rows.sql += HAUL_TRY(OrderBy(query.order_by, scope, rows.columns));
  rows.sql += HAUL_TRY(Paging(query, scope));
  return rows;
}

Result<Rows> Translator::TranslateValues(const Query& query, const Scope* outer) {
  std::vector<Rows> parts(query.selects.size());
  for (auto&& [part, select] : std::views::zip(parts, query.selects)) {
    for (const SelectItem& item : select.items) HAUL_TRY(AddItem(item, {.outer = outer}, part));
  }
  HAUL_TRY(UnifyColumns(parts));
  std::vector<std::string> selects;
  for (Rows& part : parts) selects.push_back("SELECT " + Project(part.columns));
  return Rows{.sql = fmt::to_string(fmt::join(selects, " UNION ALL ")),
              .columns = std::move(parts[0].columns)};
}

Result<std::string> Translator::GroupBy(const Select& select, const Scope& scope) {
  std::string sql;
  for (const Expression& key : select.group_by) {
    sql += sql.empty() ? " GROUP BY " : ", ";
    if (key.form == kCall && (key.text == "rollup" || key.text == "cube")) {
      const std::vector<Term> keys = HAUL_TRY(Values(key.operands, scope));
      sql += fmt::format("{}({})", key.text,
                         fmt::join(keys | std::views::transform(&Term::sql), ", "));
    } else if (key.form == kNumber) {
      return Mistake("GROUP BY does not take the position of a column");
    } else {
      sql += HAUL_TRY(Value(key, scope)).sql;
    }
  }
  if (select.having) sql += " HAVING " + HAUL_TRY(Condition(*select.having, scope));
  return sql;
}

Result<std::string> Translator::OrderBy(std::span<const Ordering> orderings, const Scope& scope,
                                        std::span<const NamedTerm> results) {
  std::string sql;
  for (const auto& [value, is_descending] : orderings) {
    sql += sql.empty() ? " ORDER BY " : ", ";
    const auto result = std::ranges::find_if(results, [&](const NamedTerm& column) {
      return value.form == kColumn && value.names.empty() &&
             EqualsIgnoringCase(column.name, value.text);
    });
    // A number is the position of a result, in both languages.
    sql += result != results.end() ? std::to_string(result - results.begin() + 1)
                                   : HAUL_TRY(Value(value, scope)).sql;
    if (is_descending) sql += " DESC";
  }
  return sql;
}

Result<std::string> Translator::Limit(const std::optional<Expression>& count, const Scope& scope) {
  if (!count) return "";
  const Term rows = HAUL_TRY(Cast(HAUL_TRY(Value(*count, scope)), Plain(Base::kBigInt)));
  // To DuckDB, NULL would mean all.
  return fmt::format(" LIMIT coalesce({}, -1)", rows.sql);
}

Result<std::string> Translator::Paging(const Query& query, const Scope& scope) {
  if (!query.offset) return "";
  const Term skipped = HAUL_TRY(Cast(HAUL_TRY(Value(*query.offset, scope)), Plain(Base::kBigInt)));
  return HAUL_TRY(Limit(query.fetch, scope)) + " OFFSET " + skipped.sql;
}

}  // namespace haul::tsql
