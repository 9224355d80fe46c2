#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <random>

#include "expr/functions.h"
#include "types/type.h"

namespace haul {
namespace {

constexpr std::int64_t kLongestRange = 100'000;

struct Remainder {
  Int128 operator()(Int128 a, Int128 b) const { return a % b; }
  double operator()(double a, double b) const { return std::fmod(a, b); }
};

/// Two integers give an integer, worked out in 128 bits, where nothing overflows.
template <typename Operation>
Result<Value> Calculate(const Call& call) {
  for (std::size_t i = 0; i < call.size(); ++i) {
    if (!call[i].is_number()) return call.IsNot(i, "a number");
  }
  if (const auto a = IntegerOf(call[0]), b = IntegerOf(call[1]); a && b) {
    const Int128 result = Operation()(Int128{*a}, Int128{*b});
    if (result < INT64_MIN || result > INT64_MAX) return call.Refuse("overflows 64 bits");
    return Share(static_cast<std::int64_t>(result));
  }
  const double result = Operation()(call[0].get<double>(), call[1].get<double>());
  if (!std::isfinite(result)) return call.Refuse("overflows a float");
  return Share(result);
}

template <typename Operation>
Result<Value> Divide(const Call& call) {
  if (call[1] == 0) return call.Refuse("cannot divide by zero");
  return Calculate<Operation>(call);
}

template <typename Beats>
Result<Value> Extreme(const Call& call) {
  std::vector<const Json*> numbers;
  if (call.size() == 1 && call[0].is_array()) {
    for (const Json& element : call[0]) numbers.push_back(&element);
  } else {
    for (const Value& argument : call.arguments()) numbers.push_back(argument.get());
  }
  if (numbers.empty()) return call.Refuse("needs at least one number");
  if (const auto other = std::ranges::find_if_not(numbers, &Json::is_number);
      other != numbers.end()) {
    return call.Refuse(fmt::format("takes numbers, not {}", TypeNameOf(**other)));
  }
  return Share(*std::ranges::min(numbers, Beats(), [](auto* n) { return ExactNumberOf(*n); }));
}

Result<Value> Rand(const Call& call) {
  const std::int64_t lowest = HAUL_TRY(call.Integer(0));
  const std::int64_t limit = HAUL_TRY(call.Integer(1));
  if (lowest >= limit) return call.Refuse("needs a minimum that is less than its maximum");
  thread_local std::random_device source;
  return Share(std::uniform_int_distribution(lowest, limit - 1)(source));
}

Result<Value> Range(const Call& call) {
  const std::int64_t start = HAUL_TRY(call.Integer(0));
  const std::int64_t count = HAUL_TRY(call.Integer(1));
  if (count < 0 || count > kLongestRange) {
    return call.Refuse(
        fmt::format("takes a count from 0 to {}, not {}", fmt::group_digits(kLongestRange), count));
  }
  if (start > INT32_MAX - count) {
    return call.Refuse(fmt::format("must end before {}", fmt::group_digits(INT32_MAX)));
  }
  Json::array_t numbers;
  for (std::int64_t i = 0; i < count; ++i) numbers.emplace_back(start + i);
  return Share(std::move(numbers));
}

}  // namespace

std::span<const Function> ArithmeticFunctions() {
  static constexpr auto kFunctions = std::to_array<Function>({
      {"add", 2, 2, Calculate<std::plus<>>},
      {"div", 2, 2, Divide<std::divides<>>},
      {"max", 1, Function::kAnyNumber, Extreme<std::greater<>>},
      {"min", 1, Function::kAnyNumber, Extreme<std::less<>>},
      {"mod", 2, 2, Divide<Remainder>},
      {"mul", 2, 2, Calculate<std::multiplies<>>},
      {"rand", 2, 2, Rand, Function::Role::kRandom},
      {"range", 2, 2, Range},
      {"sub", 2, 2, Calculate<std::minus<>>},
  });
  return kFunctions;
}

}  // namespace haul
