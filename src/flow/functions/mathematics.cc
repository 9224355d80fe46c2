// Rounding, and the functions of analysis. DuckDB's own fail outside their domains.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "flow/functions/java/number_text.h"
#include "flow/functions/table.h"
#include "types/digits.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;
using java::Decimal;
using java::Rounding;

constexpr int kExactMode = 8;
constexpr int kFarthestScale = 400;  // No double has a digit there.

Result<std::optional<Decimal>> RoundDecimal(Decimal number, std::int32_t scale, std::int32_t mode) {
  if (mode < 1 || mode > kExactMode) return Mistake("the mode of round must be 1 to 8");
  if (scale >= number.scale) return number;
  scale = std::max(scale, -kFarthestScale);
  if (mode != kExactMode) return number.Rescaled(scale, static_cast<Rounding>(mode - 1));
  const std::optional<Decimal> down = number.Rescaled(scale, Rounding::kDown);
  const std::optional<Decimal> up = number.Rescaled(scale, Rounding::kUp);
  if (down && up && down->unscaled == up->unscaled) return down;
  return Mistake("round met a number that needs rounding, which its mode 8 forbids", {},
                 Fault::kBadData);
}

/// Rounds the shortest digits, so that 1.005 gives 1.01.
Result<double> RoundDouble(double number, std::int32_t scale, std::int32_t mode) {
  if (scale >= 0 && scale <= 15 && mode >= 5 && mode <= 7) {
    // Far from a tie, the error of scaling cannot matter.
    const auto factor = static_cast<double>(kPowersOfTen[static_cast<std::size_t>(scale)]);
    const double scaled = number * factor;
    const double nearest = std::rint(scaled);
    if (std::abs(scaled) < 1e12 && std::abs(scaled - nearest) < 0.499)
      return nearest / factor + 0.0;
  }
  const std::optional<Decimal> digits = Decimal::Of(number);
  if (!digits) return number;
  return HAUL_TRY(RoundDecimal(*digits, scale, mode)).value_or(*digits).ToDouble();
}

Result<Term> Round(FunctionCall& call) {
  const FlowType type = call[0].type;
  if (!type.is(kDecimal))
    return call.Make(0, {.kind = kDouble}).and_then([&] { return call.Native(RoundDouble); });
  const std::optional<Json> wanted = HAUL_TRY(call.Constant(1));
  if (!wanted) return Term::Unknown();
  const int scale = std::clamp(wanted->get<int>(), 0, type.scale);
  const int precision = std::min(type.precision - type.scale + 1 + scale, kMaxDecimalDigits);
  return call.Native(RoundDecimal, FlowType::Decimal(precision, scale));
}

template <Rounding Mode>
Result<Term> ToWhole(FunctionCall& call) {
  const FlowType type = call[0].type;
  if (type.is_integral()) return call.binder().To(call[0], {.kind = kLong});
  if (type.is(kDecimal)) {
    if (type.scale == 0) return call[0];
    return call.Native([](Decimal number) { return number.Rescaled(0, Mode); },
                       FlowType::Decimal(type.precision - type.scale + 1, 0));
  }
  HAUL_TRY(call.Make(0, {.kind = kDouble}));
  return call.Native([](double number) {
    return java::Truncate<std::int64_t>(Mode == Rounding::kFloor ? std::floor(number)
                                                                 : std::ceil(number));
  });
}

std::optional<double> Logarithm(double number, double base) {
  if (number <= 0 || base <= 0) return std::nullopt;
  return std::log(number) / std::log(base);
}

std::optional<std::int64_t> Factorial(std::int32_t number) {
  if (number < 0 || number > 20) return std::nullopt;
  std::int64_t product = 1;
  for (; number > 1; --number) product *= number;
  return product;
}

double Power(double base, double exponent) {
  const bool is_undefined = std::isnan(exponent) || (std::isinf(exponent) && std::abs(base) == 1);
  return is_undefined ? std::numeric_limits<double>::quiet_NaN() : std::pow(base, exponent);
}

/// With a seed it is a function of the row's ordinal, so that every run gives the same.
Result<Term> Random(FunctionCall& call) {
  if (call.size() == 0) return Term{.sql = "random()", .type = {.kind = kDouble}};
  const std::string ordinal =
      call.scope().IsAggregating() ? "0" : call.scope().Ordinal(call.syntax()).value_or("0");
  return Term{.sql = fmt::format("(CAST(hash(hash({}, {})) >> 11 AS DOUBLE) / 9007199254740992)",
                                 ordinal, call[0].sql),
              .type = {.kind = kDouble}};
}

}  // namespace

void AddMathematics(FunctionTable& table) {
  using Unary = double (*)(double);
  const auto unary = std::to_array<std::pair<std::string_view, Unary>>({
      {"sqrt", [](double x) { return std::sqrt(x); }},
      {"cbrt", [](double x) { return std::cbrt(x); }},
      {"sin", [](double x) { return std::sin(x); }},
      {"cos", [](double x) { return std::cos(x); }},
      {"tan", [](double x) { return std::tan(x); }},
      {"asin", [](double x) { return std::asin(x); }},
      {"acos", [](double x) { return std::acos(x); }},
      {"atan", [](double x) { return std::atan(x); }},
      {"sinh", [](double x) { return std::sinh(x); }},
      {"cosh", [](double x) { return std::cosh(x); }},
      {"tanh", [](double x) { return std::tanh(x); }},
      {"degrees", [](double x) { return x * (180 / std::numbers::pi); }},
      {"radians", [](double x) { return x * (std::numbers::pi / 180); }},
  });
  for (const auto& [name, function] : unary) table.AddNative(name, "double", function);
  table.AddNative("atan2", "double, double",
                  [](double y, double x) { return std::atan2(y + 0.0, x + 0.0); });
  table.AddNative("power", "double, double", Power);
  table.AddNative("log", "double, double = 2.718281828459045", Logarithm);
  table.AddNative("log10", "double",
                  [](double x) { return x <= 0 ? std::nullopt : std::optional(std::log10(x)); });
  table.AddNative("factorial", "integer", Factorial);
  table.AddSql("isNan", "double", kBoolean, "coalesce(isnan({0}), false)");

  table.Add("round", "number, integer = 0, integer = 5", Round);
  table.Add("ceil", "number", ToWhole<Rounding::kCeiling>);
  table.Add("floor", "number", ToWhole<Rounding::kFloor>);
  table.Add("random", "long?", Random);
}

}  // namespace haul::flow
