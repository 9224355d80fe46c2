// The operators on numbers and times. As in Spark, integers wrap, and a division by zero or a
// decimal that outgrows 38 digits is NULL.

#include "flow/functions/arithmetic.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;
using java::Decimal;
using DecimalOperation = std::optional<Decimal> (*)(Decimal, Decimal, int);

/// Brings two operands to numbers of one type, or to two decimals of their own sizes.
Result<> MakeNumbers(FunctionCall& call) {
  const std::optional<FlowType> common = Widen(call[0].type, call[1].type);
  if (!common || !(common->is_number() || common->is(kNull))) return call.WrongTypes();
  for (std::size_t i = 0; i < 2; ++i) {
    FlowType type = common->is(kNull) ? FlowType{.kind = kInteger} : *common;
    if (type.is(kDecimal) && call[i].type.is_number()) type = AsDecimal(call[i].type);
    if (const std::optional<Json>& literal = call[i].value;
        type.is(kDecimal) && literal && literal->is_number_integer()) {
      type.precision = static_cast<int>(std::ranges::count_if(literal->dump(), IsDigit));
    }
    HAUL_TRY(call.Make(i, type));
  }
  return {};
}

/// Spark gives up digits of the fraction, down to six, to stay within 38.
FlowType Bounded(int whole, int scale) {
  if (whole + scale <= kMaxDecimalDigits) return FlowType::Decimal(whole + scale, scale);
  return FlowType::Decimal(kMaxDecimalDigits,
                           std::max(kMaxDecimalDigits - whole, std::min(scale, 6)));
}

int WholeDigits(const Term& term) { return term.type.precision - term.type.scale; }

Result<Term> OnDecimals(FunctionCall& call, DecimalOperation operation, const FlowType& result) {
  const KernelUse use{.name = call.name(),
                      .decimal = result,
                      .counter = call.binder().rule().CounterIn(call.environment())};
  return CallKernel(
      call.environment(), use, call.arguments(),
      [operation, scale = result.scale](Decimal a, Decimal b) { return operation(a, b, scale); });
}

Result<Term> SumDecimals(FunctionCall& call, char sign) {
  const int whole = std::max(WholeDigits(call[0]), WholeDigits(call[1])) + 1;
  const int scale = std::max(call[0].type.scale, call[1].type.scale);
  const FlowType result = Bounded(whole, scale);
  if (whole + scale > kMaxDecimalDigits) {
    return OnDecimals(call, sign == '+' ? java::Add : java::Subtract, result);
  }
  return call.Yield(result, fmt::format("CAST(CAST({0} AS {3}) {1} CAST({2} AS {3}) AS {3})",
                                        call[0].sql, sign, call[1].sql, result.Sql()));
}

Result<Term> MultiplyDecimals(FunctionCall& call) {
  constexpr int kDigitsIn64Bits = 18;
  const int whole = WholeDigits(call[0]) + WholeDigits(call[1]) + 1;
  const int scale = call[0].type.scale + call[1].type.scale;
  const FlowType result = Bounded(whole, scale);
  if (whole + scale > kMaxDecimalDigits) return OnDecimals(call, java::Multiply, result);
  // DuckDB's product of 128 bits is slow, as it looks for an overflow that these types rule out.
  if (whole + scale > kDigitsIn64Bits) {
    return CallKernel(call.environment(), {.name = "product", .decimal = result}, call.arguments(),
                      [scale](Decimal a, Decimal b) {
                        return Decimal{.unscaled = a.unscaled * b.unscaled, .scale = scale};
                      });
  }
  return call.Yield(result,
                    fmt::format("CAST({} * {} AS {})", call[0].sql, call[1].sql, result.Sql()));
}

template <typename Operation>
Result<Term> OnNumbers(FunctionCall& call, char sign) {
  HAUL_TRY(MakeNumbers(call));
  const FlowType type = call[0].type;
  if (type.is(kDecimal)) return sign == '*' ? MultiplyDecimals(call) : SumDecimals(call, sign);
  if (type.is_floating()) {
    return call.Yield(type, fmt::format("({} {} {})", call[0].sql, sign, call[1].sql));
  }
  return WithIntegral(type, [&]<typename T>(T) {
    return call.Native([](T a, T b) { return static_cast<T>(Operation()(a, b)); });
  });
}

/// A date moves by days, and a timestamp by milliseconds.
Result<Term> Move(FunctionCall& call, char sign) {
  const bool is_date = call[0].type.is(kDate);
  if (!call[1].type.is_number() && !call[1].type.is(kNull)) return call.WrongTypes();
  HAUL_TRY(call.Make(1, {is_date ? kInteger : kLong}));
  const std::string span =
      is_date ? call[1].sql : fmt::format("to_microseconds({} * 1000)", call[1].sql);
  return call.Yield(call[0].type, fmt::format("({} {} {})", call[0].sql, sign, span));
}

Result<Term> Add(FunctionCall& call) {
  if (call[0].type.is(kString) || call[1].type.is(kString)) {
    return call.binder().Apply("concat", call.syntax(), call.arguments());
  }
  if (call[0].type.is(kArray) || call[1].type.is(kArray)) {
    HAUL_TRY(call.Unify());
    return call.Sql(call[0].type,
                    "(CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL THEN {0} || {1} END)");
  }
  if (call[1].type.is_time()) std::swap(call.arguments()[0], call.arguments()[1]);
  return call[0].type.is_time() ? Move(call, '+') : OnNumbers<std::plus<std::uint64_t>>(call, '+');
}

Result<Term> Minus(FunctionCall& call) {
  if (!call[1].type.is_time()) {
    return call[0].type.is_time() ? Move(call, '-')
                                  : OnNumbers<std::minus<std::uint64_t>>(call, '-');
  }
  if (!call[0].type.is_time() && !call[0].type.is(kNull)) return call.WrongTypes();
  HAUL_TRY(call.Unify());
  if (call[0].type.is(kDate)) return call.Sql({.kind = kInteger}, "CAST({0} - {1} AS INTEGER)");
  return call.Sql({.kind = kLong}, "((epoch_us({0}) - epoch_us({1})) // 1000)");
}

Result<Term> Divide(FunctionCall& call) {
  if (Widen(call[0].type, call[1].type).value_or(FlowType{}).is(kDecimal)) {
    HAUL_TRY(MakeNumbers(call));
    const int scale = std::max(6, call[0].type.scale + call[1].type.precision + 1);
    return DivideDecimals(call[0], call[1],
                          Bounded(WholeDigits(call[0]) + call[1].type.scale, scale),
                          call.environment());
  }
  const std::optional<Json> divisor = call[1].value;
  HAUL_TRY(call.Make(0, {.kind = kDouble}));
  HAUL_TRY(call.Make(1, {.kind = kDouble}));
  if (divisor && divisor->is_number() && *divisor != 0)
    return call.Sql({.kind = kDouble}, "({0} / {1})");
  return call.Native(
      [](double a, double b) { return b == 0 ? std::nullopt : std::optional(a / b); });
}

/// With the dividend's sign; with `IsPositive`, a negative one has the divisor added.
template <bool IsPositive, typename T>
std::optional<T> Remainder(T a, T b) {
  if (b == 0) return std::nullopt;
  if constexpr (std::is_floating_point_v<T>) {
    const T rest = std::fmod(a, b);
    return IsPositive && rest < 0 ? std::fmod(rest + b, b) : rest;
  } else {
    const auto rest = static_cast<T>(b == -1 ? 0 : a % b);
    if (!IsPositive || rest >= 0) return rest;
    return static_cast<T>(static_cast<decltype(rest + b)>(std::plus<std::uint64_t>()(rest, b)) % b);
  }
}

template <bool IsPositive>
Result<Term> Mod(FunctionCall& call) {
  HAUL_TRY(MakeNumbers(call));
  const FlowType type = call[0].type;
  const auto on = [&]<typename T>(T) { return call.Native(Remainder<IsPositive, T>); };
  if (type.is_integral()) return WithIntegral(type, on);
  if (type.is_floating()) return type.is(kFloat) ? on(0.0F) : on(0.0);
  const FlowType result = Bounded(std::min(WholeDigits(call[0]), WholeDigits(call[1])),
                                  std::max(type.scale, call[1].type.scale));
  return call.Native(
      [scale = result.scale](Decimal a, Decimal b) {
        const std::optional<Decimal> rest = java::Remainder(a, b, scale);
        const bool is_low = IsPositive && rest && rest->unscaled < 0 && b.unscaled > 0;
        return is_low ? java::Add(*rest, b, scale) : rest;
      },
      result);
}

/// Negates every number, or only the negative ones.
template <bool IsAbsolute>
Result<Term> Negate(FunctionCall& call) {
  if (!call[0].type.is_integral())
    return call.Sql(call[0].type, IsAbsolute ? "abs({0})" : "(- {0})");
  return WithIntegral(call[0].type, [&]<typename T>(T) {
    return call.Native([](T number) {
      return IsAbsolute && number >= 0 ? number
                                       : static_cast<T>(-static_cast<std::uint64_t>(number));
    });
  });
}

FunctionEntry::Binding OnBits(std::string_view on_integers, std::string_view on_booleans) {
  return [=](FunctionCall& call) -> Result<Term> {
    HAUL_TRY(call.Unify());
    const FlowType type = call[0].type;
    if (type.is(kNull)) return Term::Null();
    if (!type.is_integral() && !type.is(kBoolean)) return call.WrongTypes();
    return call.Sql(type, type.is(kBoolean) ? on_booleans : on_integers);
  };
}

}  // namespace

Result<Term> DivideDecimals(const Term& dividend, const Term& divisor, const FlowType& result,
                            Environment& environment) {
  return CallKernel(
      environment, {.name = "divide", .decimal = result}, {dividend, divisor},
      [scale = result.scale](Decimal a, Decimal b) { return java::Divide(a, b, scale); });
}

void AddArithmetic(FunctionTable& table) {
  table.Add("add", "any, any", Add);
  table.Add("minus", "any, any", Minus);
  table.Add("multiply", "number, number", [](FunctionCall& call) {
    return OnNumbers<std::multiplies<std::uint64_t>>(call, '*');
  });
  table.Add("divide", "number, number", Divide);
  table.Add("mod", "number, number", Mod<false>);
  table.Add("pMod", "number, number", Mod<true>);
  table.Add("negate", "number", Negate<false>);
  table.Add("abs", "number", Negate<true>);
  table.Add("bitwiseAnd", "any, any", OnBits("({0} & {1})", "({0} AND {1})"));
  table.Add("bitwiseOr", "any, any", OnBits("({0} | {1})", "({0} OR {1})"));
  table.Add("bitwiseXor", "any, any", OnBits("xor({0}, {1})", "({0} <> {1})"));
}

}  // namespace haul::flow
