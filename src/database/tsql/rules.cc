#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/tsql/changes.h"
#include "database/tsql/errors.h"
#include "database/tsql/operators.h"
#include "database/tsql/parser.h"

namespace haul::tsql {
namespace {

using enum Constraint::Form;

Result<std::vector<Term>> TermsOf(Translator& translator, std::span<const std::string> columns,
                                  const Scope& scope) {
  std::vector<Term> terms;
  for (const std::string& column : columns) {
    terms.push_back(
        HAUL_TRY(translator.Value({.form = Expression::Form::kColumn, .text = column}, scope)));
  }
  return terms;
}

std::string Shown(std::span<const Term> terms) {
  const auto texts = terms | std::views::transform([](const Term& term) {
                       return Fill("coalesce(CAST($0 AS VARCHAR), 'NULL')", {term.sql});
                     });
  return fmt::format("concat_ws(', ', {})", fmt::join(texts, ", "));
}

Result<Rule> RuleFor(Translator& translator, const Object& table, const Constraint& constraint) {
  Scope scope;
  const std::string from = HAUL_TRY(translator.BindTable(table, table.name, scope));
  const std::string of = fmt::format("{} of {}", constraint.name, table.FullName());
  std::string condition = "true";
  if (!constraint.expression.empty()) {
    condition =
        HAUL_TRY(translator.Condition(HAUL_TRY(ParseExpression(constraint.expression)), scope));
  }
  if (constraint.form == kCheck) {
    return Rule{.query = fmt::format("SELECT NULL FROM {} WHERE NOT {} LIMIT 1", from, condition),
                .number = 547,
                .message = "a row breaks the CHECK constraint " + of};
  }
  const std::vector<Term> key = HAUL_TRY(TermsOf(translator, constraint.columns, scope));
  if (constraint.is_key()) {
    std::vector<NamedTerm> compared;
    for (const Term& part : key) compared.push_back({.term = {.sql = Comparable(part)}});
    const std::string items = Project(compared);
    const auto names =
        compared | std::views::transform(&NamedTerm::term) | std::ranges::to<std::vector>();
    // GROUP BY ALL would heed no collation.
    const auto places = std::views::iota(1UZ, key.size() + 1);
    return Rule{
        .query = fmt::format(
            "SELECT {} FROM (SELECT {} FROM {} WHERE {} GROUP BY {} HAVING count(*) > 1 LIMIT 1)",
            Shown(names), items, from, condition, fmt::join(places, ", ")),
        .number = 2627,
        .message = fmt::format("the key {} would have a duplicate", of)};
  }
  const Object* parent = HAUL_TRY(translator.FindObject(constraint.parent));
  Scope parents;
  const std::string parent_from = HAUL_TRY(translator.BindTable(*parent, parent->name, parents));
  const std::vector<Term> parent_key =
      HAUL_TRY(TermsOf(translator, constraint.parent_columns, parents));
  std::string match = "true";
  for (const auto& [own, other] : std::views::zip(key, parent_key)) {
    condition += fmt::format(" AND {} IS NOT NULL", own.sql);
    match += " AND " + HAUL_TRY(Compare("=", own, other));
  }
  return Rule{.query = fmt::format("SELECT {} FROM {} ANTI JOIN {} ON {} WHERE {} LIMIT 1",
                                   Shown(key), from, parent_from, match, condition),
              .number = 547,
              .message = fmt::format("the FOREIGN KEY {} would refer to no row of {}", of,
                                     parent->FullName())};
}

bool Updates(const Effects& effects, const Object& table, std::span<const std::string> columns) {
  return std::ranges::any_of(effects.updated_columns, [&](const std::string& updated) {
    return std::ranges::any_of(columns, [&](const std::string& name) {
      const Attribute* column = table.Find(name);
      return EqualsIgnoringCase(name, updated) || column == nullptr || !column->formula.empty();
    });
  });
}

}  // namespace

std::vector<std::pair<const Object*, const Constraint*>> ReferencesTo(const Object& table,
                                                                      const Catalog& catalog) {
  std::vector<std::pair<const Object*, const Constraint*>> references;
  for (const Object& child : catalog.objects | std::views::values) {
    for (const Constraint& key : child.constraints) {
      if (key.form == kForeignKey && catalog.Find(key.parent) == &table)
        references.emplace_back(&child, &key);
    }
  }
  return references;
}

Result<std::vector<Rule>> RulesFor(Translator& translator, const Object& table,
                                   const Effects& effects) {
  std::vector<Rule> rules;
  if (table.is_foreign) return rules;
  for (const Constraint& constraint : table.constraints) {
    const bool has_expression = !constraint.expression.empty();
    const bool may_break = effects.inserts || Updates(effects, table, constraint.columns) ||
                           (has_expression && !effects.updated_columns.empty());
    if (may_break && constraint.is_enforced && constraint.form != kIndex) {
      rules.push_back(HAUL_TRY(RuleFor(translator, table, constraint)));
    }
  }
  for (const auto& [child, key] : ReferencesTo(table, *translator.surroundings().catalog)) {
    if (key->is_enforced && (effects.deletes || Updates(effects, table, key->parent_columns))) {
      rules.push_back(HAUL_TRY(RuleFor(translator, *child, *key)));
    }
  }
  return rules;
}

}  // namespace haul::tsql
