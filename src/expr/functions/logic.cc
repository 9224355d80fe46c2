#include <algorithm>
#include <array>
#include <compare>

#include "expr/functions.h"
#include "expr/utf16.h"

namespace haul {
namespace {

Result<Value> Equals(const Call& call) {
  const auto is_number_of = [](const Json& number, const Json& boolean) {
    return boolean.is_boolean() && number == static_cast<int>(boolean.get<bool>());
  };
  return Share(AreEqual(call[0], call[1]) || is_number_of(call[0], call[1]) ||
               is_number_of(call[1], call[0]));
}

Result<std::partial_ordering> Order(const Call& call) {
  if (call[0].is_string()) return CompareOrdinally(TextOf(call[0]), HAUL_TRY(call.Text(1)));
  if (!call[0].is_number()) return call.IsNot(0, "a number or a string");
  if (!call[1].is_number()) return call.IsNot(1, "a number");
  return ExactNumberOf(call[0]) <=> ExactNumberOf(call[1]);
}

template <bool (*Holds)(std::partial_ordering)>
Result<Value> Compare(const Call& call) {
  return Share(Holds(HAUL_TRY(Order(call))));
}

/// `Decisive` is the value of the first argument that makes the second one needless.
template <bool Decisive>
Result<Value> Connect(const Call& call) {
  if (HAUL_TRY(call.Boolean(0)) == Decisive) return Share(Decisive);
  return call.Boolean(1).transform(Share);
}

Result<Value> Not(const Call& call) { return Share(!HAUL_TRY(call.Boolean(0))); }

Result<Value> If(const Call& call) { return call.arguments()[HAUL_TRY(call.Boolean(0)) ? 1 : 2]; }

Result<Value> Coalesce(const Call& call) {
  const std::span<const Value> values = call.arguments();
  const auto found = std::ranges::find_if_not(values, &Json::is_null);
  return found == values.end() ? values.back() : *found;
}

}  // namespace

std::span<const Function> LogicFunctions() {
  using enum Function::Role;
  static constexpr auto kFunctions = std::to_array<Function>({
      {"and", 2, 2, Connect<false>, kAnd},
      {"coalesce", 1, Function::kAnyNumber, Coalesce},
      {"equals", 2, 2, Equals},
      {"greater", 2, 2, Compare<std::is_gt>},
      {"greaterOrEquals", 2, 2, Compare<std::is_gteq>},
      {"if", 3, 3, If, kIf},
      {"less", 2, 2, Compare<std::is_lt>},
      {"lessOrEquals", 2, 2, Compare<std::is_lteq>},
      {"not", 1, 1, Not},
      {"or", 2, 2, Connect<true>, kOr},
  });
  return kFunctions;
}

}  // namespace haul
