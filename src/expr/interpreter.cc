#include "expr/interpreter.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "expr/sketch.h"
#include "expr/syntax.h"

namespace haul {
namespace {

using Role = Function::Role;

/// Whether the argument that follows `earlier` can matter.
bool IsNeeded(Role role, std::span<const Value> earlier) {
  if (earlier.empty()) return true;
  const Json& first = *earlier[0];
  if (role == Role::kIf) return first == (earlier.size() == 1);
  if (role == Role::kAnd || role == Role::kOr) return first == (role == Role::kAnd);
  return true;
}

Result<Value> Select(const Value& from, const Json& key, bool is_optional) {
  if (from->is_null() && is_optional) return from;
  if (from->is_object() && key.is_string()) {
    if (const Json* member = FindMember(*from, TextOf(key))) return PartOf(from, *member);
    if (is_optional) return Share(nullptr);
    return BadValue(fmt::format("the object has no property {}", Quote(TextOf(key))),
                    Suggest(TextOf(key), KeysOf(*from)));
  }
  if (const auto index = IntegerOf(key); index && from->is_array()) {
    if (*index >= 0 && std::cmp_less(*index, from->size())) return PartOf(from, (*from)[*index]);
    if (is_optional) return Share(nullptr);
    return BadValue(fmt::format("index {} is outside an array of {}", *index,
                                Count(std::ssize(*from), "element")));
  }
  const std::string what =
      key.is_string() ? "property " + Quote(TextOf(key)) : fmt::format("by {}", TypeNameOf(key));
  const char* remedy = "";
  if (from->is_null()) remedy = "Select with ?. or ?[ ] where null is expected.";
  if (from->is_string()) remedy = "If the string holds JSON, pass it through json().";
  return BadValue(fmt::format("cannot select {} from {}", what, TypeNameOf(*from)), remedy);
}

/// A null Value means "unknown" among the private methods; ValueOf() gives it its sketch.
class Interpreter {
 public:
  explicit Interpreter(const Scope& scope) : scope_(scope) {}

  [[nodiscard]] Placed<Value> ValueOf(const Expression& expression) const {
    Placed<Value> value = Follow(expression);
    const bool is_unknown = value ? *value == nullptr : scope_.is_rehearsal;
    return is_unknown ? Share(Unknown(SketchOf(expression))) : value;
  }

 private:
  [[nodiscard]] Placed<Value> Follow(const Expression& expression) const {
    Value value = expression.literal;
    if (expression.function != nullptr) value = HAUL_TRY(Invoke(expression));
    for (const Selector& selector : expression.selectors) {
      if (!value || IsUnknown(*value)) return nullptr;
      const Value key = HAUL_TRY(ValueOf(selector.key));
      if (IsUnknown(*key)) return nullptr;
      value = HAUL_TRY(At(selector.key.offset, Select(value, *key, selector.is_optional)));
    }
    return value;
  }

  [[nodiscard]] Placed<Value> Invoke(const Expression& call) const {
    const Role role = call.function->role;
    std::vector<Value> arguments;
    arguments.reserve(call.arguments.size());
    bool has_unknown = false;
    for (const Expression& argument : call.arguments) {
      Value value = IsNeeded(role, arguments) ? HAUL_TRY(ValueOf(argument)) : Share(nullptr);
      // Only a rehearsal can afford to look inside every argument.
      if (scope_.is_rehearsal && !IsUnknown(*value) && HoldsUnknown(*value)) {
        value = Share(Unknown(SketchOf(argument)));
      }
      has_unknown |= IsUnknown(*value);
      arguments.push_back(std::move(value));
    }
    if (has_unknown ? role != Role::kJoinsText : AwaitsTheRun(role)) return nullptr;
    const Value result = HAUL_TRY(At(call.offset, Apply(*call.function, arguments)));
    return has_unknown ? Share(Unknown(result->get<std::string>())) : result;
  }

  [[nodiscard]] Result<Value> Apply(const Function& function,
                                    std::span<const Value> arguments) const {
    Value result = HAUL_TRY(function.body(Call(function.name, arguments, scope_)));
    if (result->is_string()) HAUL_TRY(CheckTextSize(TextOf(*result).size()));
    return result;
  }

  [[nodiscard]] bool AwaitsTheRun(Role role) const {
    return scope_.is_rehearsal &&
           (role == Role::kRandom || (role == Role::kClock && !scope_.fixed_time));
  }

  const Scope& scope_;
};

}  // namespace

Placed<Value> Interpret(std::string_view text, const Scope& scope) {
  Value value = HAUL_TRY(Interpreter(scope).ValueOf(HAUL_TRY(ParseString(text))));
  // A loop can grow a variable without any function, by putting it inside itself.
  if (const Result<> fits = StructureMeter().Add(*value, 0); !fits) {
    return Fail(PlacedError{.cause = fits.error()});
  }
  return value;
}

}  // namespace haul
