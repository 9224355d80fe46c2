#include <fmt/format.h>
#include <fmt/ranges.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/text.h"
#include "database/query.h"
#include "database/tsql/cast.h"
#include "database/tsql/errors.h"
#include "database/tsql/functions.h"
#include "database/tsql/operators.h"
#include "database/tsql/translator.h"

namespace haul::tsql {
namespace {

using enum Expression::Form;

Term Unknown() { return {.sql = "NULL", .type = Plain(Base::kUnknown)}; }

Result<Term> Number(const std::string& text) {
  if (text.contains('e') || text.contains('E')) return Constant(text, Plain(Base::kFloat));
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::size_t zeros = std::min(text.find_first_not_of('0'), point);
  const std::size_t scale = text.size() - std::min(text.size(), point + 1);
  if (point - zeros + scale > kMostDigits)
    return Mistake("the number {} has too many digits", Quote(text));
  if (point < text.size() || point - zeros > 10 ||
      IntegerOf(text) > RangeOf(Kind::kInt32).highest) {
    return Constant(text, Decimal(static_cast<int>(point - zeros), static_cast<int>(scale)));
  }
  const std::string digits = std::to_string(IntegerOf(text));
  return Term{.sql = digits, .type = Plain(Base::kInt), .constant = digits};
}

/// A type's length is never less than one.
DataType Sized(const DataType& type, std::size_t length) {
  return type.Resized(static_cast<int>(std::clamp(length, 1UZ, 10'000UZ)));
}

Term Text(const Expression& literal) {
  const std::string& text = literal.text;
  return Constant(text,
                  Sized(literal.type, simdutf::utf16_length_from_utf8(text.data(), text.size())));
}

Result<Term> ColumnNamed(const Expression& column, const Scope& innermost) {
  const std::vector<std::string>& names = column.names;
  for (const Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
    std::vector<const Term*> found;
    bool is_open = false;
    for (const Binding& binding : scope->bindings) {
      if (!names.empty() && !EqualsIgnoringCase(names.back(), binding.name)) continue;
      if (names.size() > 1 && !EqualsIgnoringCase(names[names.size() - 2], binding.schema))
        continue;
      is_open |= binding.is_open;
      for (const auto& [name, term] : binding.columns) {
        if (EqualsIgnoringCase(name, column.text)) found.push_back(&term);
      }
    }
    if (found.size() > 1) return Mistake("the column name {} is ambiguous", Quote(column.text));
    if (!found.empty()) return *found[0];
    if (is_open) return Unknown();
  }
  return Mistake(
      "there is no column {}",
      Quote(fmt::format("{}{}{}", fmt::join(names, "."), names.empty() ? "" : ".", column.text)));
}

Result<Term> Signed(const std::string& sign, const Term& value) {
  if (value.type.is_unknown() || value.type.base == Base::kNull) return value;
  if (sign == "~" && value.type.Is(Base::kBit, Base::kBigInt)) {
    return Typed(Fill(value.type.base == Base::kBit ? "NOT $0" : "~ $0", {value.sql}), value.type);
  }
  if (sign == "~" || !value.type.Is(Base::kTinyInt, Base::kFloat)) {
    return Mistake("the operator {} does not take {}", sign, value.type.name());
  }
  const DataType type = value.type.base == Base::kTinyInt ? Plain(Base::kSmallInt) : value.type;
  return Typed("- " + Typed(value.sql, type).sql, type);
}

}  // namespace

Result<> Translator::CheckLimits(std::size_t size) const {
  if (depth_ > 200) return Refusal("a statement that is nested so deeply");
  if (size > 32 << 20) return Refusal("a statement that is so large");
  return {};
}

Result<Term> Translator::Value(const Expression& value, const Scope& scope) {
  Term term = HAUL_TRY(Guarded([&] { return Unguarded(value, scope); }));
  term.sql = Collated(term);
  return term;
}

Result<Term> Translator::Unguarded(const Expression& value, const Scope& scope) {
  switch (value.form) {
    case kNull:
      return Term{.sql = "NULL"};
    case kNumber:
      return Number(value.text);
    case kText:
      return Text(value);
    case kBinary:
      return Typed(fmt::format("unhex('{}')", value.text),
                   Sized(Plain(Base::kVarBinary), (value.text.size() + 1) / 2));
    case kVariable:
      return VariableNamed(value.text);
    case kColumn:
      return ColumnNamed(value, scope);
    case kArithmetic:
      return Arithmetic(value, scope);
    case kSign:
      return Signed(value.text, HAUL_TRY(Value(value.operands[0], scope)));
    case kCase:
    case kSimpleCase:
      return Case(value, scope);
    case kCast:
    case kCollate:
      return Conversion(value, scope);
    case kCall:
      return Call(value, scope);
    case kQuery:
      return Subquery(*value.query, scope);
    default:
      return Mistake("{} stands where a value is needed",
                     value.is_condition() ? "a condition" : "* or DEFAULT");
  }
}

Result<std::vector<Term>> Translator::Values(std::span<const Expression> values,
                                             const Scope& scope) {
  std::vector<Term> terms;
  for (const Expression& value : values) terms.push_back(HAUL_TRY(Value(value, scope)));
  return terms;
}

Result<Term> Translator::VariableNamed(const std::string& name) {
  const std::string lower = ToLower(name);
  if (name.starts_with("@@")) {
    if (std::optional<Term> term = HAUL_TRY(CallSystem(lower, {}, surroundings_))) return *term;
    return Refusal(name);
  }
  if (is_check()) return Unknown();
  const auto found = surroundings_.variables->find(lower);
  if (found != surroundings_.variables->end() && found->second.table.empty())
    return found->second.value;
  return Mistake("the scalar variable {} is not declared", name);
}

Result<Term> Translator::Arithmetic(const Expression& chain, const Scope& scope) {
  Term result = HAUL_TRY(Value(chain.operands[0], scope));
  for (const auto& [sign, operand] :
       std::views::zip(chain.names, chain.operands | std::views::drop(1))) {
    result = HAUL_TRY(Calculate(sign[0], result, HAUL_TRY(Value(operand, scope))));
    HAUL_TRY(CheckLimits(result.sql.size()));
  }
  return result;
}

Result<Term> Translator::Case(const Expression& choice, const Scope& scope) {
  std::span<const Expression> rest = choice.operands;
  std::optional<Term> subject;
  if (choice.form == kSimpleCase) {
    subject = HAUL_TRY(Value(rest[0], scope));
    rest = rest.subspan(1);
  }
  std::vector<std::string> tests;
  std::vector<Term> results;
  for (; rest.size() > 1; rest = rest.subspan(2)) {
    if (subject) {
      tests.push_back(HAUL_TRY(Compare("=", *subject, HAUL_TRY(Value(rest[0], scope)))));
    } else {
      tests.push_back(HAUL_TRY(Condition(rest[0], scope)));
    }
    results.push_back(HAUL_TRY(Value(rest[1], scope)));
  }
  results.push_back(HAUL_TRY(Value(rest[0], scope)));
  results = HAUL_TRY(Unify(results));
  std::string sql = "CASE";
  for (const auto& [test, result] : std::views::zip(tests, results)) {
    sql += fmt::format(" WHEN {} THEN {}", test, result.sql);
  }
  return Typed(fmt::format("{} ELSE {} END", sql, results.back().sql), results[0].type);
}

Result<Term> Translator::Conversion(const Expression& cast, const Scope& scope) {
  std::vector<Term> terms = HAUL_TRY(Values(cast.operands, scope));
  if (cast.form == kCollate) {
    if (terms[0].type.is_text()) terms[0].type.casing = cast.type.casing;
    return terms[0];
  }
  CastOptions options{.is_try = cast.text.starts_with("try")};
  if (terms.size() > 1) {
    if (!terms[1].constant) return Refusal("CONVERT with a style that is not a literal");
    options.style = IntegerOf(terms[1].constant);
  }
  Term result = HAUL_TRY(Cast(terms[0], cast.type, options));
  if (!result.type.is_text()) result.constant.reset();  // It no longer counts as a literal.
  return result;
}

Result<Term> Translator::Call(const Expression& call, const Scope& scope) {
  const std::string& name = call.text;
  std::span<const Expression> operands = call.operands;
  if (name == "iif" && operands.size() == 3) return Case(call, scope);
  std::vector<Term> terms;
  if (!operands.empty() &&
      (TakesDatePart(name) || (name.starts_with("count") && operands[0].form == kStar))) {
    terms.push_back(Constant(operands[0].text, Plain(Base::kVarChar)));
    operands = operands.subspan(1);
  }
  terms.append_range(HAUL_TRY(Values(operands, scope)));
  Aggregation how{.is_distinct = call.is_distinct};
  if (call.within_group) how.order_by = HAUL_TRY(OrderBy(call.within_group->order_by, scope));
  if (call.over) how.over = HAUL_TRY(Over(*call.over, scope));
  std::optional<Term> result = HAUL_TRY(CallAggregate(name, terms, how));
  has_aggregated_ |= result && !call.over;
  if (!result) result = HAUL_TRY(CallPlain(name, terms));
  if (!result) result = HAUL_TRY(CallGeneric(name, terms));
  if (!result) result = HAUL_TRY(CallTemporal(name, terms));
  if (!result) result = HAUL_TRY(CallSystem(name, terms, surroundings_));
  if (!result) {
    std::string upper = name;
    for (char& c : upper) c = ToUpper(c);
    return Refusal(
        fmt::format("the function {} with {}", upper, Count(std::ssize(terms), "argument")));
  }
  // A check must not hold the type that it has guessed against the statement.
  const auto is_unknown = [](const Term& term) { return term.type.is_unknown(); };
  return std::ranges::any_of(terms, is_unknown) ? Unknown() : *result;
}

Result<std::string> Translator::Over(const Window& window, const Scope& scope) {
  std::string sql = " OVER (";
  for (std::string_view before = "PARTITION BY ";
       const Term& key : HAUL_TRY(Values(window.partition_by, scope))) {
    sql.append(std::exchange(before, ", ")).append(Comparable(key));
  }
  return sql + HAUL_TRY(OrderBy(window.order_by, scope)) + window.frame + ')';
}

Result<Term> Translator::Subquery(const Query& query, const Scope& scope) {
  const Rows rows = HAUL_TRY(Translate(query, &scope));
  if (rows.is_open) return Unknown();
  if (rows.columns.size() != 1)
    return Mistake("a subquery that gives a value must have one column");
  return Term{.sql = '(' + rows.sql + ')', .type = rows.columns[0].term.type};
}

Result<std::string> Translator::In(const Expression& test, const Scope& scope) {
  std::vector<Term> terms = HAUL_TRY(Values(test.operands, scope));
  std::string from;
  if (test.query) {
    const Term rows = HAUL_TRY(Subquery(*test.query, scope));
    terms.push_back({.sql = "c1", .type = rows.type});
    from = " FROM " + rows.sql;
  }
  const std::vector<std::string> sides = HAUL_TRY(Comparables(terms));
  return fmt::format("({} IN ({}{}{}))", sides[0], test.query ? "SELECT " : "",
                     fmt::join(sides | std::views::drop(1), ", "), from);
}

Result<std::string> Translator::Condition(const Expression& condition, const Scope& scope) {
  if (!condition.is_condition()) return Mistake("a value stands where a condition is needed");
  if (condition.form == kExists)
    return fmt::format("(EXISTS ({}))", HAUL_TRY(Translate(*condition.query, &scope)).sql);
  if (condition.form == kIn) return In(condition, scope);
  if (condition.form == kLogic) {
    std::vector<std::string> parts;
    for (const Expression& part : condition.operands)
      parts.push_back(HAUL_TRY(Condition(part, scope)));
    if (condition.text == "NOT") return Fill("(NOT $0)", parts);
    return fmt::format("({})", fmt::join(parts, ' ' + condition.text + ' '));
  }
  const std::vector<Term> terms = HAUL_TRY(Values(condition.operands, scope));
  if (condition.form == kIsNull) return Fill("($0 IS NULL)", {terms[0].sql});
  if (condition.form == kLike) return Like(terms);
  if (condition.form == kBetween)
    return Fill("($0 BETWEEN $1 AND $2)", HAUL_TRY(Comparables(terms)));
  return Compare(condition.text, terms[0], terms[1]);
}

}  // namespace haul::tsql
