#include "factory/parameters.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace haul {
namespace {

bool HasType(const Json& value, std::string_view type) {
  if (type == "int" || type == "integer") return value.is_number_integer();
  if (type == "float") return value.is_number();
  if (type == "bool" || type == "boolean") return value.is_boolean();
  return type == "array" ? value.is_array() : value.is_object();
}

Result<Json> ParseArgument(const Node& declaration, const std::string& name,
                           const std::string& text) {
  const std::string type = ToLower(HAUL_TRY(declaration["type"].TextOr("string")));
  if (type == "string" || type == "securestring") return text;
  const Node argument(text, "-p " + name);
  Result<Json> value = ParseJson(type.starts_with("bool") ? ToLower(text) : text);
  if (value && (HasType(*value, type) || (type == "object" && value->is_string()))) return value;
  return argument.Invalid(fmt::format("{} is not of the parameter's type, {}", Quote(text), type),
                          value ? "" : fmt::format("It is {}.", value.error().message));
}

}  // namespace

Result<Json> BindParameters(const Node& declared, const Node& given, Secrets& secrets) {
  Json values = Json::object();
  for (const std::string& name : KeysOf(declared.json())) {
    const Node declaration = declared[name];
    const Json* value = FindMember(given.json(), name);
    if (value == nullptr) value = FindMember(declaration.json(), "defaultValue");
    if (value == nullptr) continue;
    values[name] = *value;
    if (EqualsIgnoringCase(HAUL_TRY(declaration["type"].TextOr("")), "SecureString")) {
      const std::string secret = HAUL_TRY(Node(*value, declaration.where()).TextOr(""));
      secrets.Add(secret);
      values[name] = secret;
    }
  }
  return values;
}

Result<Node> ParseArguments(const Node& declared, const std::vector<std::string>& assignments) {
  const Node option({}, "-p");
  Json values = Json::object();
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) return option.Invalid("it takes NAME=VALUE");
    const std::string name = assignment.substr(0, equals);
    if (!declared[name].exists()) {
      return option.Invalid(fmt::format("the pipeline has no parameter {}", Quote(name)),
                            Suggest(name, KeysOf(declared.json())));
    }
    values[name] = HAUL_TRY(ParseArgument(declared[name], name, assignment.substr(equals + 1)));
  }
  return Node(values, "-p");
}

}  // namespace haul
