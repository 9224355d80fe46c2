// Aggregates, of groups and of windows. None depends on how DuckDB shares rows among threads.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "flow/functions/arithmetic.h"
#include "flow/functions/exact_sum.h"
#include "flow/functions/table.h"
#include "flow/functions/windows.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

/// A call of an aggregate. The condition of an `...If` is no longer among its arguments.
class Aggregation {
 public:
  Aggregation(FunctionCall& of, bool has_condition) : call(of), window(of.scope().Window()) {
    if (!has_condition) return;
    filter_ = fmt::format(" FILTER (WHERE {})", call[0].sql);
    call.arguments().erase(call.arguments().begin());
  }

  /// `function`, which has its arguments, on the group or frame.
  [[nodiscard]] Result<Term> Of(FlowType type, const std::string& function) const {
    std::string over;
    if (window) over = HAUL_TRY(Over(call, *window, /*breaks_ties=*/!IsWhole(*window)));
    return Term{.sql = fmt::format("({}{}{})", function, filter_, over), .type = std::move(type)};
  }

  /// What follows ORDER BY to give the rows in their order.
  [[nodiscard]] Result<std::string> Order() const {
    const std::string ordinal = HAUL_TRY(call.scope().Ordinal(call.syntax()));
    return window && !window->order.empty() ? window->order + ", " + ordinal : ordinal;
  }

  /// For SQL that must repeat the call: the same, but without counting its failed conversions.
  [[nodiscard]] Result<Term> Again(std::string_view function) const {
    Syntax again = call.syntax();
    again.text = std::string(function) + (filter_.empty() ? "" : "If");
    Terms arguments;
    for (const Syntax& child : again.children)
      arguments.push_back(HAUL_TRY(call.binder().BindUncounted(child)));
    return call.binder().Apply(again.text, again, std::move(arguments));
  }

  FunctionCall& call;
  std::optional<WindowClause> window;

 private:
  std::string filter_;
};

using Aggregate = std::function<Result<Term>(Aggregation&)>;

/// All arguments as one value, which is NULL if any is, unless it `keeps_nulls`.
Result<Term> Together(FunctionCall& call, bool keeps_nulls) {
  if (call.size() == 1 && !keeps_nulls) return call[0];
  if (keeps_nulls) return call.Yield({}, fmt::format("row({})", JoinSql(call.arguments())));
  return Let(call.environment(), call.arguments(), [&](const Terms& given) {
    return call.Yield({}, fmt::format("(CASE WHEN {} IS NOT NULL THEN row({}) END)",
                                      JoinSql(given, " IS NOT NULL AND "), JoinSql(given)));
  });
}

Aggregate Counting(bool is_distinct, bool keeps_nulls) {
  return [=](Aggregation& rows) -> Result<Term> {
    if (rows.call.size() == 0 || (keeps_nulls && !is_distinct))
      return rows.Of({.kind = kLong}, "count(*)");
    const Term value = HAUL_TRY(Together(rows.call, keeps_nulls));
    return rows.Of({.kind = kLong},
                   fmt::format("count({}{})", is_distinct ? "DISTINCT " : "", value.sql));
  };
}

Result<Term> IsDistinct(Aggregation& rows) {
  const Term distinct = HAUL_TRY(Counting(/*is_distinct=*/true, /*keeps_nulls=*/false)(rows));
  const Term all = HAUL_TRY(rows.Again("count"));
  return Fill(rows.call.environment(), {.kind = kBoolean}, "({0} = {1})", {distinct, all});
}

/// The sum or mean of doubles.
Result<Term> OfDoubles(Aggregation& rows, Total total) {
  HAUL_TRY(rows.call.Make(0, {.kind = kDouble}));
  if (rows.window && IsWhole(*rows.window)) {
    // DuckDB's way with a whole partition does not work for aggregates of its C API.
    const std::string order = HAUL_TRY(rows.Order());
    return rows.Of({.kind = kDouble},
                   fmt::format("{}({} ORDER BY {})", total == Total::kSum ? "sum" : "avg",
                               rows.call[0].sql, order));
  }
  const std::string function = HAUL_TRY(DefineExactTotal(total, rows.call.environment()));
  return rows.Of({.kind = kDouble}, fmt::format("{}({})", function, rows.call[0].sql));
}

/// The sum of integers or decimals, with 38 digits.
Result<Term> WideSum(Aggregation& rows, std::string_view quantifier) {
  const FlowType type = FlowType::Decimal(kMaxDecimalDigits, rows.call[0].type.scale);
  const Term sum = HAUL_TRY(rows.Of(type, fmt::format("sum({}{})", quantifier, rows.call[0].sql)));
  return Term{.sql = fmt::format("CAST({} AS {})", sum.sql, type.Sql()), .type = type};
}

Result<Term> Sum(Aggregation& rows, bool is_distinct) {
  const FlowType type = rows.call[0].type;
  if (type.is_floating() && !is_distinct) return OfDoubles(rows, Total::kSum);
  if (type.is_floating()) {
    HAUL_TRY(rows.call.Make(0, {.kind = kDouble}));
    const Term values = HAUL_TRY(rows.Of({}, fmt::format("list(DISTINCT {})", rows.call[0].sql)));
    return Term{.sql = fmt::format("list_sum(list_sort({}))", values.sql),
                .type = {.kind = kDouble}};
  }
  const Term sum = HAUL_TRY(WideSum(rows, is_distinct ? "DISTINCT " : ""));
  if (type.is_integral()) return rows.call.binder().To(sum, {.kind = kLong});
  return rows.call.binder().To(
      sum, FlowType::Decimal(std::min(type.precision + 10, kMaxDecimalDigits), type.scale));
}

Result<Term> Average(Aggregation& rows) {
  const FlowType type = rows.call[0].type;
  if (type.is_floating()) return OfDoubles(rows, Total::kMean);
  if (type.is_integral())
    return rows.Of({.kind = kDouble}, fmt::format("avg({})", rows.call[0].sql));
  const Term sum = HAUL_TRY(WideSum(rows, ""));
  const Term count =
      HAUL_TRY(rows.call.binder().To(HAUL_TRY(rows.Again("count")), AsDecimal({.kind = kLong})));
  const FlowType result = FlowType::Decimal(std::min(type.precision + 4, kMaxDecimalDigits),
                                            std::min(type.scale + 4, kMaxDecimalDigits));
  return DivideDecimals(sum, count, result, rows.call.environment());
}

Aggregate Extreme(std::string_view function) {
  return [function](Aggregation& rows) {
    return rows.Of(rows.call[0].type, fmt::format("{}({})", function, rows.call[0].sql));
  };
}

/// One of DuckDB's, whose rounding errors depend on the order of the rows.
Aggregate Statistic(std::string_view function) {
  return [function](Aggregation& rows) -> Result<Term> {
    const std::string order = HAUL_TRY(rows.Order());
    return rows.Of({.kind = kDouble}, fmt::format("{}({} ORDER BY {})", function,
                                                  JoinSql(rows.call.arguments()), order));
  };
}

/// The population's skewness, for `Power` 3, or its excess kurtosis, for 4.
template <int Power>
std::optional<double> StandardMoment(std::vector<double> values) {
  std::ranges::sort(values, [](double a, double b) { return std::is_lt(std::strong_order(a, b)); });
  const auto mean_of = [&](auto function) {
    double sum = 0;
    for (const double value : values) sum += function(value);
    return sum / static_cast<double>(values.size());
  };
  if (values.empty() || values.front() == values.back()) return std::nullopt;
  const double mean = mean_of([](double x) { return x; });
  const double variance = mean_of([&](double x) { return (x - mean) * (x - mean); });
  const double moment = mean_of([&](double x) { return std::pow(x - mean, Power); });
  return moment / std::pow(variance, Power / 2.0) - (Power == 4 ? 3 : 0);
}

template <int Power>
Result<Term> Shape(Aggregation& rows) {
  const Term values = HAUL_TRY(
      rows.Of(FlowType::ArrayOf({.kind = kDouble}), fmt::format("list({})", rows.call[0].sql)));
  return CallKernel(rows.call.environment(), {.name = fmt::format("moment{}", Power)}, {values},
                    StandardMoment<Power>);
}

Result<Term> End(Aggregation& rows, bool is_first) {
  const FunctionCall& call = rows.call;
  const bool skips_nulls = HAUL_TRY(call.Constant(1)).value_or(false).get<bool>();
  if (!rows.window) {
    const std::string order = HAUL_TRY(rows.Order());
    return rows.Of(call[0].type, fmt::format("arg_{}{}({}, {})", is_first ? "min" : "max",
                                             skips_nulls ? "" : "_null", call[0].sql, order));
  }
  const std::string over = HAUL_TRY(Over(call, *rows.window, /*breaks_ties=*/true));
  return call.Yield(call[0].type,
                    fmt::format("({}_value({}{}){})", is_first ? "first" : "last", call[0].sql,
                                skips_nulls ? " IGNORE NULLS" : "", over));
}

/// `pattern` of the list that `function` collects. That of no rows is empty.
Result<Term> Collected(Aggregation& rows, const std::string& function, std::string_view pattern) {
  const FlowType type = FlowType::ArrayOf(rows.call[0].type);
  Term list = HAUL_TRY(rows.Of(type, function));
  list.sql = fmt::format("coalesce({}, [])", list.sql);
  return Fill(rows.call.environment(), type, pattern, {list, rows.call.arguments().back()});
}

Result<Term> Collect(Aggregation& rows) {
  const std::string order = HAUL_TRY(rows.Order());
  return Collected(rows, fmt::format("list({} ORDER BY {})", rows.call[0].sql, order), "{0}");
}

Result<Term> CollectUnique(Aggregation& rows) {
  return Collected(rows, fmt::format("list(DISTINCT {})", rows.call[0].sql), "list_sort({0})");
}

Result<Term> TopN(Aggregation& rows) {
  std::ignore = HAUL_TRY(rows.call.Constant(2));
  const std::string order = HAUL_TRY(rows.Order());
  return Collected(rows,
                   fmt::format("list({} ORDER BY {} DESC NULLS LAST, {})", rows.call[0].sql,
                               rows.call[1].sql, order),
                   "list_slice({0}, 1, greatest({1}, 0))");
}

}  // namespace

void AddAggregates(FunctionTable& table) {
  const auto add = [&](const std::string& name, const std::string& parameters,
                       const Aggregate& aggregate, bool has_condition = false) {
    table.Add(
        name, parameters,
        [=](FunctionCall& call) {
          Aggregation rows(call, has_condition);
          return aggregate(rows);
        },
        FunctionTable::Role::kAggregate);
  };
  const auto add_with_if = [&](const std::string& name, const std::string& parameters,
                               const Aggregate& aggregate) {
    add(name, parameters, aggregate);
    add(name + "If", "boolean, " + parameters, aggregate, /*has_condition=*/true);
  };

  add_with_if("count", "open?...", Counting(/*is_distinct=*/false, /*keeps_nulls=*/false));
  add("countAll", "open?...", Counting(/*is_distinct=*/false, /*keeps_nulls=*/true));
  add("countDistinct", "open...", Counting(/*is_distinct=*/true, /*keeps_nulls=*/false));
  add("countAllDistinct", "open...", Counting(/*is_distinct=*/true, /*keeps_nulls=*/true));
  add("approxDistinctCount", "open, double?", [](Aggregation& rows) {
    return rows.Of({.kind = kLong}, fmt::format("count(DISTINCT {})", rows.call[0].sql));
  });
  add("isDistinct", "open...", IsDistinct);

  add_with_if("sum", "number", [](Aggregation& rows) { return Sum(rows, /*is_distinct=*/false); });
  add_with_if("sumDistinct", "number",
              [](Aggregation& rows) { return Sum(rows, /*is_distinct=*/true); });
  add_with_if("avg", "number", Average);
  add_with_if("mean", "number", Average);
  add_with_if("min", "any", Extreme("min"));
  add_with_if("max", "any", Extreme("max"));

  add_with_if("stddev", "double", Statistic("stddev_samp"));
  add_with_if("stddevSample", "double", Statistic("stddev_samp"));
  add_with_if("stddevPopulation", "double", Statistic("stddev_pop"));
  add_with_if("variance", "double", Statistic("var_samp"));
  add_with_if("varianceSample", "double", Statistic("var_samp"));
  add_with_if("variancePopulation", "double", Statistic("var_pop"));
  add_with_if("covarianceSample", "double, double", Statistic("covar_samp"));
  add_with_if("covariancePopulation", "double, double", Statistic("covar_pop"));
  add_with_if("skewness", "double", Shape<3>);
  add_with_if("kurtosis", "double", Shape<4>);

  add("first", "any, boolean = false",
      [](Aggregation& rows) { return End(rows, /*is_first=*/true); });
  add("last", "any, boolean = false",
      [](Aggregation& rows) { return End(rows, /*is_first=*/false); });
  add("collect", "any", Collect);
  add("collectUnique", "any", CollectUnique);
  add("topN", "any, any, integer", TopN);
}

}  // namespace haul::flow
