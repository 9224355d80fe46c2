#include "database/tsql/operators.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "database/tsql/cast.h"
#include "database/tsql/duck_text.h"
#include "database/tsql/errors.h"
#include "database/tsql/times.h"

namespace haul::tsql {
namespace {

using enum Base;

std::string NotZero(const std::string& sql) {
  return Fill(fmt::format("CASE WHEN $0 = 0 THEN {} ELSE $0 END",
                          Failure(8134, "'Divide by zero error encountered'")),
              {sql});
}

/// An integer literal counts as a decimal of only its own digits.
DataType DigitsOf(const Term& term) {
  if (term.type.is_integer() && term.constant)
    return Decimal(static_cast<int>(term.constant->size()), 0);
  return term.type;
}

DataType DecimalResult(char sign, const DataType& a, const DataType& b) {
  constexpr int kLeastScale = 6;
  const int whole_a = a.precision - a.scale;
  const int whole_b = b.precision - b.scale;
  const int scale = std::max(a.scale, b.scale);
  if (sign == '*') return Decimal(whole_a + whole_b + 1, a.scale + b.scale, kLeastScale);
  if (sign == '/') {
    return Decimal(whole_a + b.scale, std::max(kLeastScale, a.scale + b.precision + 1),
                   kLeastScale);
  }
  if (sign == '%') return Decimal(std::min(whole_a, whole_b), scale);
  const int whole = std::max(whole_a, whole_b);
  return Decimal(whole + 1, std::min(scale, kMostDigits - whole), scale);
}

std::string Widened(const Term& term) {
  return Typed(term.sql, Decimal(kMostDigits - term.type.scale, term.type.scale)).sql;
}

Result<Term> CalculateExactly(char sign, Term a, Term b, const DataType& common) {
  for (Term* operand : {&a, &b}) {
    if (!operand->type.Is(kTinyInt, kDecimal)) *operand = HAUL_TRY(Cast(*operand, common));
  }
  const DataType type = common.is_money() ? common : DecimalResult(sign, DigitsOf(a), DigitsOf(b));
  if (sign == '/') return DivideExactly(a, b, type);
  if (const int finer = std::max(a.type.scale, b.type.scale); sign == '*' && type.scale < finer) {
    // With all its digits, the product would overflow. So multiply whole parts and fractions apart.
    return Typed(Fill(fmt::format("(trunc($0) * $1 + ($0 - trunc($0)) * trunc($1) + trunc(($0 - "
                                  "trunc($0)) * ($1 - trunc($1)), {}))",
                                  finer),
                      {Widened(a), Widened(b)}),
                 type);
  }
  // DuckDB keeps a result of narrow decimals narrow, and fails if it overflows.
  if (a.type.precision + b.type.precision > 18) a.sql = Widened(a);
  if (sign == '%') {  // Of wide decimals, DuckDB's would be a float.
    const DataType wide = Decimal(kMostDigits - type.scale, type.scale);
    return Typed(fmt::format("{} % {}", Typed(a.sql, wide).sql, Typed(NotZero(b.sql), wide).sql),
                 type);
  }
  return Typed(fmt::format("{} {} {}", a.sql, sign, b.sql), type);
}

Result<Term> Concatenate(const Term& a, const Term& b, const DataType& common) {
  const std::string left = HAUL_TRY(Cast(a, common.Resized(0))).sql;
  const std::string right = HAUL_TRY(Cast(b, common.Resized(0))).sql;
  Term joined{.sql = fmt::format("({} || {})", left, right),
              .type = common.Resized(common.length == 0 ? 0 : a.type.length + b.type.length)};
  if (a.constant && b.constant) joined.constant = *a.constant + *b.constant;
  return joined;
}

/// Where the set of a LIKE pattern that starts `text` ends, or npos.
std::size_t EndOfSet(std::string_view text) {
  return text.find(']', text.starts_with("[^") ? 3 : 2);
}

std::string Escaped(char c) {
  const bool is_plain = IsLetter(c) || IsDigit(c) || static_cast<unsigned char>(c) >= 0x80;
  return is_plain ? std::string(1, c) : fmt::format("\\x{:02x}", c);
}

std::string SetOf(std::string_view members) {
  std::string set = Consume(members, "^") ? "[^" : "[";
  for (std::size_t i = 0; i < members.size(); ++i) {
    set += members[i] == '-' && i > 0 && i + 1 < members.size() ? "-" : Escaped(members[i]);
  }
  return set + ']';
}

}  // namespace

Result<Term> Calculate(char sign, const Term& a, const Term& b) {
  DataType common = Common(a.type, b.type);
  if (common.is_unknown()) return Term{.sql = "NULL", .type = common};
  if (common.base == kNull) common = Plain(kInt);
  const bool is_bitwise = std::string_view("&|^").contains(sign);
  if (sign == '+' && common.base <= kNVarChar) return Concatenate(a, b, common);
  if (common.Is(kSmallMoney, kDecimal) && !is_bitwise) return CalculateExactly(sign, a, b, common);
  const bool is_of_days = common.Is(kSmallDateTime, kDateTime) && (sign == '+' || sign == '-');
  if (!is_of_days && !(is_bitwise ? common.Is(kBit, kBigInt) : common.Is(kTinyInt, kFloat))) {
    return Mistake("the operator {} does not take {} and {}", sign, a.type.name(), b.type.name());
  }
  const DataType working = is_bitwise ? Plain(kBigInt) : common;
  const std::string left = HAUL_TRY(Cast(a, working)).sql;
  std::string right = HAUL_TRY(Cast(b, working)).sql;
  if (is_of_days) {
    return TimeFrom(fmt::format("({} {} ({} - TIMESTAMP '1900-01-01'))", left, sign, right), "0",
                    common);
  }
  if (sign == '^') return Typed(fmt::format("xor({}, {})", left, right), common);
  if ((sign == '/' || sign == '%') && (!b.type.is_integer() || b.constant.value_or("0") == "0"))
    right = NotZero(right);
  const std::string spelling = sign == '/' && common.is_integer() ? "//" : std::string(1, sign);
  return Typed(fmt::format("{} {} {}", left, spelling, right), common);
}

Term DivideExactly(const Term& a, const Term& b, const DataType& type) {
  // DuckDB divides decimals as floats. So divide their digits, as integers.
  constexpr std::string_view kDigits = "CAST(replace(CAST($0 AS VARCHAR), '.', '') || '$1' AS $2)";
  const int shift = type.scale + b.type.scale - a.type.scale;
  const auto digits = [&](const Term& term, int zeros) {
    return Fill(kDigits, {term.sql, std::string(static_cast<std::size_t>(std::max(0, zeros)), '0'),
                          "HUGEINT"});
  };
  std::string quotient =
      fmt::format("CAST({} // {} AS DECIMAL(38,0))", digits(a, shift), NotZero(digits(b, -shift)));
  if (type.scale > 0) quotient += fmt::format(" * .{:0>{}}", 1, type.scale);
  return Typed(quotient, type);
}

DataType CommonOf(std::span<const Term> terms) {
  DataType common;
  for (const Term& term : terms) common = Common(common, term.type);
  if (common.base != kDecimal) return common;
  common = Decimal(0, 0);
  for (const Term& term : terms) common = Common(common, DigitsOf(term));
  return common;
}

Result<std::vector<Term>> Unify(std::span<const Term> terms) {
  const DataType common = CommonOf(terms);
  std::vector<Term> unified;
  for (const Term& term : terms) unified.push_back(HAUL_TRY(Cast(term, common)));
  return unified;
}

Result<std::vector<std::string>> Comparables(std::span<const Term> terms) {
  DataType common = CommonOf(terms);
  if (common.base <= kNVarChar) common = common.Resized(0);
  std::vector<std::string> comparables;
  for (const Term& term : terms) {
    comparables.push_back(Comparable(HAUL_TRY(Cast(term, common))));
  }
  return comparables;
}

Result<std::string> Compare(std::string_view sign, const Term& a, const Term& b) {
  const std::vector<std::string> sides = HAUL_TRY(Comparables(std::array{a, b}));
  return fmt::format("({} {} {})", sides[0], sign, sides[1]);
}

Result<std::string> Like(std::span<const Term> terms) {
  const Term value = HAUL_TRY(AsText(terms[0]));
  const Term pattern = HAUL_TRY(AsText(terms[1]));
  const DataType common = Common(value.type, pattern.type);
  const bool has_escape = terms.size() > 2;
  if (has_escape && !(pattern.constant && terms[2].constant) && !terms[1].type.is_unknown()) {
    return Refusal("LIKE with an ESCAPE and a pattern that is worked out for each row");
  }
  std::string regex;
  if (pattern.constant) {
    regex =
        DuckText(PatternOf(*pattern.constant, has_escape ? terms[2].constant.value_or("") : ""));
  } else {
    regex = Fill(
        R"(list_aggregate([''] || list_transform(regexp_extract_all($0, '(?s)\[\^?.[^\]]*\]|.'), lambda p: CASE WHEN p = '%' THEN '.*' WHEN p = '_' THEN '.' WHEN length(p) > 1 THEN replace(p, '\', '\\') ELSE regexp_escape(p) END), 'string_agg', ''))",
        {pattern.sql});
  }
  // Only where both are not Unicode do trailing spaces not count.
  return fmt::format("regexp_full_match({}, {} || '{}', '{}s')", value.sql, regex,
                     common.is_unicode() ? "" : " *", common.casing == Casing::kExact ? 'c' : 'i');
}

std::string PatternOf(std::string_view like, std::string_view escape) {
  std::string regex;
  while (!like.empty()) {
    const bool is_escaped = !escape.empty() && like.size() > escape.size() && Consume(like, escape);
    std::size_t size = 1;
    if (!is_escaped && (like[0] == '%' || like[0] == '_')) {
      regex += like[0] == '%' ? ".*" : ".";
    } else if (!is_escaped && like[0] == '[') {
      if (EndOfSet(like) == std::string_view::npos) return R"([^\s\S])";  // It matches nothing.
      size = EndOfSet(like) + 1;
      regex += SetOf(like.substr(1, size - 2));
    } else {
      regex += Escaped(like[0]);
    }
    like.remove_prefix(size);
  }
  return regex;
}

}  // namespace haul::tsql
