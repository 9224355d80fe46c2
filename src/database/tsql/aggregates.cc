#include <fmt/format.h>

#include <map>

#include "database/tsql/cast.h"
#include "database/tsql/errors.h"
#include "database/tsql/functions.h"
#include "database/tsql/operators.h"

namespace haul::tsql {
namespace {

using enum Base;

std::string Call(std::string_view name, std::string_view arguments, const Aggregation& how) {
  return fmt::format("{}({}{}{}){}", name, how.is_distinct ? "DISTINCT " : "", arguments,
                     how.order_by, how.over);
}

Term Count(const Term& value, Base base, const Aggregation& how) {
  if (!how.is_distinct) return Typed(Call("count", value.sql, how), Plain(base));
  // Here DuckDB heeds no collation.
  const bool folds = value.type.is_text() && value.type.casing != Casing::kExact;
  return Typed(Call("count", Fill(folds ? "lower($0)" : "$0", {Comparable(value)}), how),
               Plain(base));
}

Result<Term> Sum(const Term& value, bool is_average, const Aggregation& how) {
  DataType type = value.type;
  if (type.is_unknown()) return value;
  if (!type.Is(kTinyInt, kFloat))
    return Mistake("SUM and AVG do not take the type {}", type.name());
  if (type.is_float())
    return Typed(Call(is_average ? "avg" : "sum", value.sql, how), Plain(kFloat));
  type = type.base == kDecimal ? Decimal(kMostDigits - type.scale, type.scale)
                               : Common(type, Plain(type.is_money() ? kMoney : kInt));
  Term sum = Typed(Call("sum", value.sql, how), type);
  if (!is_average) return sum;
  const Term count = Typed(Fill("nullif($0, 0)", {Call("count", value.sql, how)}), Plain(kBigInt));
  if (type.is_integer()) return Typed(Fill("$0 // $1", {sum.sql, count.sql}), type);
  const int scale = std::max(type.scale, 6);
  return DivideExactly(sum, count, type.is_money() ? type : Decimal(kMostDigits - scale, scale));
}

Result<Term> StringAggregate(Terms arguments, const Aggregation& how) {
  const Term text = HAUL_TRY(AsText(arguments[0]));
  const Term separator = HAUL_TRY(AsText(arguments[1]));
  return Typed(Call("string_agg", Fill("$0, coalesce($1, '')", {text.sql, separator.sql}), how),
               text.type.Resized(0));
}

/// LAG and LEAD.
Result<Term> Neighbour(std::string_view name, Terms arguments, const Aggregation& how) {
  std::string sql = arguments[0].sql;
  if (arguments.size() > 1) sql += ", " + HAUL_TRY(Cast(arguments[1], Plain(kBigInt))).sql;
  if (arguments.size() > 2) sql += ", " + HAUL_TRY(Cast(arguments[2], arguments[0].type)).sql;
  return Typed(Call(name, sql, how), arguments[0].type);
}

Called OfOneValue(std::string_view name, const Term& value, const Aggregation& how) {
  struct Renamed {
    std::string_view name;
    Base result;
  };
  static const std::map<std::string_view, Renamed> kRenamed = {
      {"stdev", {.name = "stddev_samp", .result = kFloat}},
      {"stdevp", {.name = "stddev_pop", .result = kFloat}},
      {"var", {.name = "var_samp", .result = kFloat}},
      {"varp", {.name = "var_pop", .result = kFloat}},
      {"ntile", {.name = "ntile", .result = kBigInt}},
      {"grouping", {.name = "grouping", .result = kTinyInt}}};
  if (name == "count" || name == "count_big")
    return Count(value, name == "count" ? kInt : kBigInt, how);
  if (name == "sum" || name == "avg") return Sum(value, name == "avg", how);
  if (name == "min" || name == "max" || name == "first_value" || name == "last_value") {
    return Typed(Call(name, value.sql, how), value.type);
  }
  const auto renamed = kRenamed.find(name);
  if (renamed == kRenamed.end()) return std::nullopt;
  return Typed(Call(renamed->second.name, value.sql, how), Plain(renamed->second.result));
}

}  // namespace

Called CallAggregate(std::string_view name, Terms arguments, const Aggregation& how) {
  if (arguments.empty()) {
    const bool is_rank = name == "row_number" || name == "rank" || name == "dense_rank";
    if (!is_rank && name != "percent_rank" && name != "cume_dist") return std::nullopt;
    return Typed(Call(name, "", how), Plain(is_rank ? kBigInt : kFloat));
  }
  if (name == "string_agg" && arguments.size() == 2) return StringAggregate(arguments, how);
  if ((name == "lag" || name == "lead") && arguments.size() <= 3)
    return Neighbour(name, arguments, how);
  return arguments.size() == 1 ? OfOneValue(name, arguments[0], how) : std::nullopt;
}

}  // namespace haul::tsql
