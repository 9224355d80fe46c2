#include "expr/evaluate.h"

#include <fmt/format.h>

#include "base/text.h"
#include "expr/functions.h"
#include "expr/syntax.h"

namespace haul {
namespace {

using Form = Expression::Form;

class Evaluator {
 public:
  Evaluator(std::string_view text, const Scope& scope) : text_(text), scope_(scope) {}

  [[nodiscard]] Result<Json> ValueOf(const Expression& expression) const {
    if (expression.form == Form::kLiteral) return expression.value;
    std::vector<Json> operands;
    operands.reserve(expression.operands.size());
    for (const Expression& operand : expression.operands) {
      operands.push_back(HAUL_TRY(ValueOf(operand)));
    }
    if (expression.form == Form::kInterpolation) return Concatenate(operands);
    if (expression.form == Form::kCall) return Call(expression, operands);
    return Select(expression, operands[0], operands[1]);
  }

 private:
  [[nodiscard]] Result<Json> Call(const Expression& call, std::span<const Json> arguments) const {
    const auto& name = call.value.get_ref<const std::string&>();
    for (const auto& [accessor, value] : {std::pair("pipeline", scope_.pipeline),
                                          {"dataset", scope_.dataset},
                                          {"linkedService", scope_.linked_service}}) {
      if (value && arguments.empty() && EqualsIgnoringCase(name, accessor)) return *value;
    }
    Result<Json> result = CallFunction(name, arguments);
    if (result) return result;
    Error error = ExpressionError(text_, call.offset, result.error().message);
    error.fault = result.error().fault;
    error.remedy = result.error().remedy;
    return Fail(error);
  }

  [[nodiscard]] Result<Json> Select(const Expression& selection, const Json& from,
                                    const Json& key) const {
    if (from.is_array() && key.is_number_integer() && key >= 0 && key < from.size()) {
      return from[key.get<std::size_t>()];
    }
    if (const Json* member = key.is_string() ? FindMember(from, ToText(key)) : nullptr) {
      return *member;
    }
    if (selection.form == Form::kSelectOrNull) return Json();
    Error error = ExpressionError(text_, selection.offset,
                                  fmt::format("the {} has no {}", from.type_name(), Dump(key)));
    if (from.is_object()) error.remedy = Suggest(ToText(key), KeysOf(from));
    return Fail(error);
  }

  std::string_view text_;
  const Scope& scope_;
};

/// What `{"type": "Expression", "value": ...}` wraps, or null.
const Json* Unwrap(const Json& definition) {
  const Json* type = FindMember(definition, "type");
  const bool is_wrapper = type != nullptr && definition.size() == 2 && type->is_string() &&
                          EqualsIgnoringCase(ToText(*type), "Expression");
  return is_wrapper ? FindMember(definition, "value") : nullptr;
}

}  // namespace

Result<Json> Evaluate(std::string_view text, const Scope& scope) {
  return Evaluator(text, scope).ValueOf(HAUL_TRY(ParseString(text)));
}

Result<Json> Resolve(const Json& definition, const Scope& scope, const std::string& path) {
  if (definition.is_string()) {
    const auto& text = definition.get_ref<const std::string&>();
    return text.contains('@') ? Within(path, Evaluate(text, scope)) : definition;
  }
  if (!definition.is_structured()) return definition;
  if (const Json* wrapped = Unwrap(definition)) return Resolve(*wrapped, scope, path);
  Json resolved(definition.type());
  for (const auto& [key, child] : definition.items()) {
    if (definition.is_array()) {
      resolved.push_back(HAUL_TRY(Resolve(child, scope, fmt::format("{}[{}]", path, key))));
    } else {
      resolved[key] = HAUL_TRY(Resolve(child, scope, fmt::format("{}.{}", path, key)));
    }
  }
  return resolved;
}

std::string ToText(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (IsUnknown(value)) return {value.get_binary().begin(), value.get_binary().end()};
  if (value.is_null()) return "";
  if (value.is_boolean()) return value.get<bool>() ? "True" : "False";
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  return Dump(value);
}

}  // namespace haul
