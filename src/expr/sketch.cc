#include "expr/sketch.h"

#include <fmt/format.h>

#include "expr/utf16.h"

namespace haul {
namespace {

constexpr std::int64_t kLongestSketch = 80;

/// `(…)`, unless the call has no argument, or one that names what it reads.
std::string HeadOf(const Expression& expression) {
  const Function* function = expression.function;
  if (function == nullptr) return "…";
  if (expression.arguments.empty()) return fmt::format("{}()", function->name);
  const Json* name = expression.arguments[0].Constant();
  if (function->role == Function::Role::kAccessor && name != nullptr && name->is_string()) {
    return fmt::format("{}('{}')", function->name, TextOf(*name));
  }
  return fmt::format("{}(…)", function->name);
}

std::string StepOf(const Selector& selector) {
  const Json* key = selector.key.Constant();
  if (key == nullptr) return "[…]";
  return key->is_string() ? fmt::format(".{}", TextOf(*key)) : fmt::format("[{}]", Dump(*key));
}

}  // namespace

std::string SketchOf(const Expression& expression) {
  std::string chain = HeadOf(expression);
  for (const Selector& selector : expression.selectors) chain += StepOf(selector);
  if (Utf16Length(chain) > kLongestSketch) chain = Utf16Slice(chain, 0, kLongestSketch) + "…";
  std::string sketch = "{";
  for (const char c : chain) {
    const bool has_meaning = std::string_view("*?/\\{}").contains(c) ||
                             static_cast<unsigned char>(c) < ' ' ||
                             (c == '.' && sketch.ends_with('.'));
    sketch += has_meaning ? '_' : c;
  }
  return sketch + '}';
}

}  // namespace haul
