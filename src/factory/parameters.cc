#include "factory/parameters.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>

#include "base/text.h"

namespace haul {
namespace {

struct TypeEntry {
  std::string_view name;
  Json::value_t holds;
};

constexpr auto kTypes = std::to_array<TypeEntry>({
    {.name = "String", .holds = Json::value_t::string},
    {.name = "SecureString", .holds = Json::value_t::string},
    {.name = "Int", .holds = Json::value_t::number_integer},
    {.name = "Integer", .holds = Json::value_t::number_integer},
    {.name = "Float", .holds = Json::value_t::number_float},
    {.name = "Bool", .holds = Json::value_t::boolean},
    {.name = "Boolean", .holds = Json::value_t::boolean},
    {.name = "Array", .holds = Json::value_t::array},
    {.name = "Object", .holds = Json::value_t::object},
});

std::unexpected<Error> Misfit(const Node& place, const Json& value, const ValueType& type) {
  // An object may hold secrets.
  return place.Invalid(fmt::format("{} is not of the parameter's type, {}",
                                   type.is_structured() ? "it" : Quote(ToText(value)),
                                   type.name()));
}

}  // namespace

Result<ValueType> ValueType::Of(const Node& declaration) {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names;
    for (const TypeEntry& type : kTypes) names.emplace_back(type.name);
    return names;
  }();
  return ValueType(HAUL_TRY(declaration["type"].Choice(kNames)));
}

std::string_view ValueType::name() const { return kTypes.at(index_).name; }

bool ValueType::is_secret() const { return name() == "SecureString"; }

bool ValueType::is_structured() const { return Blank().is_structured(); }

bool ValueType::Fits(const Json& value) const {
  const Json::value_t holds = kTypes.at(index_).holds;
  if (holds == Json::value_t::number_float) return value.is_number();
  return holds == Json::value_t::number_integer ? value.is_number_integer() : value.type() == holds;
}

std::optional<Json> ValueType::Parse(const std::string& text) const {
  if (Fits(text)) return text;
  Result<Json> value = ParseJson(Fits(true) ? ToLower(text) : text);
  if (!value || !Fits(*value)) return std::nullopt;
  return *std::move(value);
}

Json ValueType::Blank() const { return kTypes.at(index_).holds; }

Result<Json> BindParameters(const Node& declared, const Node& given, Secrets& secrets) {
  Json values = Json::object();
  for (const std::string& name : KeysOf(declared.json())) {
    const Node declaration = declared[name];
    const Json* value = given.is_unknown() ? &given.json() : FindMember(given.json(), name);
    if (value == nullptr) value = FindMember(declaration.json(), "defaultValue");
    if (value == nullptr) continue;
    values[name] = *value;
    if (HAUL_TRY(ValueType::Of(declaration)).is_secret() && !IsUnknown(*value)) {
      const std::string secret = HAUL_TRY(Node(*value, declaration.where()).TextOr(""));
      secrets.Add(secret);
      values[name] = secret;
    }
  }
  return values;
}

Result<Json> BindPipelineParameters(const Node& declared, const Node& given, Secrets& secrets) {
  Json values = HAUL_TRY(BindParameters(declared, given, secrets));
  for (auto& [name, value] : values.get_ref<Json::object_t&>()) {
    const ValueType type = HAUL_TRY(ValueType::Of(declared[name]));
    // As in ADF, JSON text for an Array or Object stays text: authors pass it to json().
    if (type.is_structured() || type.Fits(value) || value.is_null() || IsUnknown(value)) continue;
    if (std::optional<Json> converted = type.Parse(ToText(value))) {
      value = *std::move(converted);
    } else if (given[name].exists() && !ToText(value).empty()) {
      return Misfit(given[name], value, type);
    }
  }
  return values;
}

Result<Json> ParseArguments(const Node& declared, const std::vector<std::string>& assignments) {
  const Node option({}, "-p");
  Json values = Json::object();
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) return option.Invalid("it takes NAME=VALUE");
    const std::string name = assignment.substr(0, equals);
    const std::string text = assignment.substr(equals + 1);
    if (!declared[name].exists()) {
      return option.Invalid(fmt::format("the pipeline has no parameter {}", Quote(name)),
                            Suggest(name, KeysOf(declared.json())));
    }
    const ValueType type = HAUL_TRY(ValueType::Of(declared[name]));
    const Result<Json> json = ParseJson(text);
    // JSON text in quotes is how a mapping reaches an Object parameter as text.
    std::optional<Json> value = type.Parse(text);
    if (type.is_structured() && json && json->is_string()) value.emplace(*json);
    if (!value) {
      auto failure = Misfit(Node({}, "-p " + name), text, type);
      if (!json && type.is_structured())
        failure.error().remedy = "It is " + json.error().message + '.';
      return failure;
    }
    values[name] = *value;
  }
  return values;
}

}  // namespace haul
