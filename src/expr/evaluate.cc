#include "expr/evaluate.h"

#include <fmt/format.h>

#include "expr/content.h"
#include "expr/interpreter.h"
#include "expr/value.h"
#include "types/number_text.h"
#include "types/utf8.h"

namespace haul {
namespace {

/// What `{"type": "Expression", "value": ...}` wraps, or null.
const Json* Unwrap(const Json& definition) {
  const Json* type = FindMember(definition, "type");
  const bool is_wrapper = type != nullptr && definition.size() == 2 && type->is_string() &&
                          EqualsIgnoringCase(TextOf(*type), "Expression");
  return is_wrapper ? FindMember(definition, "value") : nullptr;
}

/// As a copy writes a Double.
std::string FloatToText(double number) {
  static const Kernel kWrite = NumberWriter({.kind = Kind::kDouble}, *Culture::Default());
  ColumnBuffer written;
  std::vector<Flaw> flaws;
  kWrite({.data = &number, .count = 1}, written, flaws);
  return std::string(written.View(1).values<std::string_view>()[0]);
}

}  // namespace

Result<Json> Evaluate(std::string_view text, const Scope& scope) {
  const Placed<Value> value = Interpret(text, scope);
  if (!value) return Fail(value.error().In(text));
  return **value;
}

Result<Json> Resolve(const Json& definition, const Scope& scope, const std::string& path) {
  if (definition.is_string() && TextOf(definition).contains('@')) {
    return Within(path, Evaluate(TextOf(definition), scope));
  }
  if (!definition.is_structured()) return definition;
  if (const Json* wrapped = Unwrap(definition)) return Resolve(*wrapped, scope, path);
  if (definition.is_array()) {
    Json::array_t elements;
    for (const Json& element : definition) {
      const std::string inner = fmt::format("{}[{}]", path, elements.size());
      elements.push_back(HAUL_TRY(Resolve(element, scope, inner)));
    }
    return elements;
  }
  Json::object_t members;
  members.reserve(definition.size());  // Growing would copy the members, as their keys are const.
  for (const auto& [key, member] : definition.get_ref<const Json::object_t&>()) {
    members.emplace_back(key, HAUL_TRY(Resolve(member, scope, fmt::format("{}.{}", path, key))));
  }
  return members;
}

std::string ToText(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (IsUnknown(value)) return {value.get_binary().begin(), value.get_binary().end()};
  if (value.is_null()) return "";
  if (value.is_boolean()) return value.get<bool>() ? "True" : "False";
  if (value.is_number_float()) return FloatToText(value.get<double>());
  if (auto content = BinaryValue::Of(value)) return ValidUtf8(std::move(content->bytes));
  return Dump(value);
}

}  // namespace haul
