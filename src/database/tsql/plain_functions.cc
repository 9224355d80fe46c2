#include <algorithm>
#include <array>
#include <ranges>

#include "database/tsql/cast.h"
#include "database/tsql/functions.h"
#include "database/tsql/parser.h"

namespace haul::tsql {
namespace {

struct Function {
  std::string_view name;

  /// A letter each: `t`ext, `i`nteger, `f`loat, `d`ate and time, or a `n`umber of any type.
  std::string_view parameters;

  /// A type; or `=` for that of the first argument, or `+` for that with any length.
  std::string_view result;

  /// Where case is ignored, `FOLD` is `lower`, `RAISE` is `upper`, and `FLAGS` says so to a regex.
  std::string_view pattern;
};

// clang-format off
// NOLINTBEGIN(modernize-use-designated-initializers): it is a table.
constexpr auto kFunctions = std::to_array<Function>({
    {"ascii", "t", "int", "nullif(unicode($0), -1)"},
    {"unicode", "t", "int", "nullif(unicode($0), -1)"},
    {"char", "i", "char(1)", "CASE WHEN $0 BETWEEN 0 AND 255 THEN chr(CAST($0 AS INTEGER)) END"},
    {"nchar", "i", "nchar(1)", "CASE WHEN $0 BETWEEN 0 AND 65535 THEN chr(CAST($0 AS INTEGER)) END"},
    {"charindex", "tt", "int", "instr(FOLD($1), FOLD($0)) * sign(length($0))"},
    {"charindex", "tti", "int",
     "(instr(FOLD(substr($1, greatest($2, 1))), FOLD($0)) + greatest($2, 1) - 1 + 0 * $2)"
     " * sign(instr(FOLD(substr($1, greatest($2, 1))), FOLD($0)) * length($0))"},
    {"left", "ti", "=", "left($0, CASE WHEN $1 < 0 THEN error('Msg 537: Invalid length for LEFT') ELSE $1 END)"},
    {"right", "ti", "=", "right($0, CASE WHEN $1 < 0 THEN error('Msg 536: Invalid length for RIGHT') ELSE $1 END)"},
    {"len", "t", "int", "length(rtrim($0, ' '))"},
    {"lower", "t", "=", "lower($0)"},
    {"upper", "t", "=", "upper($0)"},
    {"ltrim", "t", "=", "ltrim($0, ' ')"},
    {"ltrim", "tt", "=", "ltrim($0, FOLD($1) || RAISE($1))"},
    {"rtrim", "t", "=", "rtrim($0, ' ')"},
    {"rtrim", "tt", "=", "rtrim($0, FOLD($1) || RAISE($1))"},
    {"trim", "t", "=", "trim($0, ' ')"},
    {"trim", "tt", "=", "trim($0, FOLD($1) || RAISE($1))"},
    {"quotename", "t", "nvarchar(258)", "CASE WHEN length($0) <= 128 THEN '[' || replace($0, ']', ']]') || ']' END"},
    {"quotename", "tt", "nvarchar(258)",
     "CASE WHEN length($0) > 128 THEN NULL WHEN $1 IN ('[', ']') THEN '[' || replace($0, ']', ']]') || ']'"
     " WHEN $1 IN ('(', ')') THEN '(' || replace($0, ')', '))') || ')'"
     " WHEN $1 IN ('''', '\"', '`') THEN $1 || replace($0, $1, $1 || $1) || $1 END"},
    {"replace", "ttt", "+",
     R"(regexp_replace($0, CASE WHEN $1 = '' THEN '[^\s\S]' ELSE regexp_escape($1) END, replace($2, '\', '\\'), 'gFLAGS'))"},
    {"replicate", "ti", "+", "repeat($0, CASE WHEN $1 >= 0 THEN $1 END)"},
    {"reverse", "t", "=", "reverse($0)"},
    {"space", "i", "varchar(8000)", "repeat(' ', CASE WHEN $0 >= 0 THEN least($0, 8000) END)"},
    {"stuff", "tiit", "+",
     "CASE WHEN $1 BETWEEN 1 AND length($0) AND $2 >= 0 THEN concat(left($0, $1 - 1), $3, substr($0, $1 + $2)) END"},
    {"substring", "tii", "=",
     "substr($0, greatest($1, 1), CASE WHEN $2 < 0 THEN error('Msg 537: Invalid length for SUBSTRING')"
     " WHEN $1 + $2 < 1 THEN 0 ELSE $1 + $2 - greatest($1, 1) END)"},
    {"translate", "ttt", "+",
     "translate($0, FOLD($1) || RAISE($1), CASE WHEN length($1) <> length($2)"
     " THEN error('Msg 9828: The lists of TRANSLATE differ in length') ELSE $2 || $2 END)"},
    {"isnumeric", "t", "int",
     R"(coalesce(regexp_full_match(trim($0, ' '), '[-+]?[$]?([\d,]*\.?[\d,]*|(\d+\.?\d*|\.\d+)[eEdD][-+]?\d+)') AND trim($0, ' ') <> '', false))"},

    {"isjson", "t", "int", R"(CASE WHEN $0 IS NOT NULL THEN json_valid($0) AND regexp_matches($0, '^\s*[\[{]') END)"},
    {"json_value", "tt", "nvarchar(4000)",
     "CASE WHEN json_type($0, $1) NOT IN ('OBJECT', 'ARRAY') THEN json_extract_string($0, $1) END"},
    {"json_query", "tt", "nvarchar(max)",
     "CASE WHEN json_type($0, $1) IN ('OBJECT', 'ARRAY') THEN json_extract($0, $1) END"},

    {"abs", "n", "=", "abs($0)"},
    {"ceiling", "n", "=", "ceil($0)"},
    {"floor", "n", "=", "floor($0)"},
    {"sign", "n", "=", "sign($0)"},
    {"round", "ni", "=", "round($0, CAST($1 AS INTEGER))"},
    {"round", "nii", "=",
     "CASE WHEN $2 = 0 THEN round($0, CAST($1 AS INTEGER)) ELSE trunc($0, CAST($1 AS INTEGER)) END"},
    {"sqrt", "f", "float", "sqrt($0)"},
    {"square", "f", "float", "pow($0, 2)"},
    {"exp", "f", "float", "exp($0)"},
    {"log", "f", "float", "ln($0)"},
    {"log", "ff", "float", "ln($0) / ln($1)"},
    {"log10", "f", "float", "log10($0)"},
    {"sin", "f", "float", "sin($0)"},
    {"cos", "f", "float", "cos($0)"},
    {"tan", "f", "float", "tan($0)"},
    {"pi", "", "float", "pi()"},
    {"newid", "", "uniqueidentifier", "uuid()"},
    {"newsequentialid", "", "uniqueidentifier", "uuid()"},

    {"year", "d", "int", "year($0)"},
    {"month", "d", "int", "month($0)"},
    {"day", "d", "int", "day($0)"},
    {"eomonth", "d", "date", "last_day($0)"},
    {"eomonth", "di", "date", "last_day($0 + to_months(CAST($1 AS INTEGER)))"},
    {"datefromparts", "iii", "date", "make_date($0, $1, $2)"},
    {"datetimefromparts", "iiiiiii", "datetime",
     "make_timestamp($0, $1, $2, $3, $4, $5) + to_milliseconds(CAST(round(round($6 * 0.3) * 10 / 3) AS INTEGER))"},
});
// NOLINTEND(modernize-use-designated-initializers)
// clang-format on

Result<Term> Convert(const Term& argument, char kind) {
  const DataType& type = argument.type;
  if (kind == 't') return AsText(argument);
  if (kind == 'i') return Cast(argument, Plain(Base::kBigInt));
  if (kind == 'd')
    return Cast(argument, Plain(type.is_number() ? Base::kDateTime : Base::kDateTime2));
  if (kind == 'f' || !type.Is(Base::kTinyInt, Base::kDecimal))
    return Cast(argument, Plain(Base::kFloat));
  return type.base < Base::kInt ? Cast(argument, Plain(Base::kInt)) : argument;
}

std::string Replaced(std::string_view text, std::string_view word, std::string_view with) {
  return text | std::views::split(word) | std::views::join_with(with) |
         std::ranges::to<std::string>();
}

Result<DataType> ResultOf(const Function& function, Terms arguments, const DataType& widest_text) {
  if (function.result == "+") {
    const int longest = widest_text.is_unicode() ? 4000 : 8000;
    return widest_text.Resized(arguments[0].type.length == 0 ? 0 : longest);
  }
  if (function.result != "=") return ParseType(function.result);
  const DataType& first = arguments[0].type;
  const bool is_whole = function.name == "ceiling" || function.name == "floor";
  return is_whole && first.base == Base::kDecimal ? Decimal(first.precision, 0) : first.Varying();
}

}  // namespace

Called CallPlain(std::string_view name, Terms arguments) {
  const auto* function = std::ranges::find_if(kFunctions, [&](const Function& each) {
    return each.name == name && each.parameters.size() == arguments.size();
  });
  if (function == kFunctions.end()) return std::nullopt;
  std::vector<Term> converted;
  std::vector<std::string> sql;
  DataType widest_text;
  for (const auto [argument, kind] : std::views::zip(arguments, function->parameters)) {
    converted.push_back(HAUL_TRY(Convert(argument, kind)));
    sql.push_back(converted.back().sql);
    if (kind == 't') widest_text = Common(widest_text, converted.back().type);
  }
  const bool is_exact = widest_text.casing == Casing::kExact;
  std::string pattern = Replaced(function->pattern, "FOLD", is_exact ? "" : "lower");
  pattern = Replaced(pattern, "RAISE", is_exact ? "" : "upper");
  pattern = Replaced(pattern, "FLAGS", is_exact ? "c" : "i");
  const DataType type = HAUL_TRY(ResultOf(*function, converted, widest_text));
  // DuckDB would round a large integer as a float.
  if (type.is_integer() && function->parameters.starts_with('n'))
    sql[0] = Typed(sql[0], Decimal(20, 0)).sql;
  return Typed(Fill(pattern, sql), type);
}

}  // namespace haul::tsql
