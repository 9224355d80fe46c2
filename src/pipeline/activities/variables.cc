// SetVariable and AppendVariable.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "factory/parameters.h"
#include "pipeline/activities/kinds.h"
#include "pipeline/activities/operands.h"
#include "pipeline/flow.h"
#include "pipeline/uses.h"

namespace haul {
namespace {

Result<ValueType> TypeOfVariable(const Request& request) {
  const Node place = request.properties["variableName"];
  const std::string name = HAUL_TRY(place.RequiredText());
  if (!request.variables[name].exists()) {
    return place.Invalid(fmt::format("there is no variable {}", Quote(name)),
                         Suggest(name, KeysOf(request.variables.json())));
  }
  return ValueType::Of(request.variables[name]);
}

Result<Json> ReturnedObject(const Node& entries);

/// `{"type": "Int", "content": 3}`, with its expressions evaluated.
Result<Json> ReturnedValue(const Node& typed) {
  const std::string type = ToLower(HAUL_TRY(typed["type"].TextOr("")));
  const Node content = typed["content"];
  if (type == "object") return ReturnedObject(content);
  if (type == "array") {
    Json elements = Json::array();
    for (const Node& each : HAUL_TRY(content.Elements())) {
      elements.push_back(HAUL_TRY(ReturnedValue(each)));
    }
    return elements;
  }
  if (type == "null") return nullptr;
  if (type.empty()) return typed.json();
  const Result<ValueType> scalar = ValueType::Of(typed);
  if (!scalar || scalar->Fits(content.json()) || content.is_unknown()) return content.json();
  if (std::optional<Json> parsed = scalar->Parse(ToText(content.json()))) return *parsed;
  return IsNot(content, fmt::format("of type {}", scalar->name()));
}

Result<Json> ReturnedObject(const Node& entries) {
  Json object = Json::object();
  for (const Node& entry : HAUL_TRY(entries.Elements())) {
    object[HAUL_TRY(entry["key"].RequiredText())] = HAUL_TRY(ReturnedValue(entry["value"]));
  }
  return object;
}

Result<Task> PrepareReturn(const Request& request) {
  const Json value = HAUL_TRY(ReturnedObject(request.properties["value"]));
  return Task{.run = [value](const ActivityContext& context) {
    context.flow.SetReturnValue(value);
    return Outcome{.output = {{"name", "pipelineReturnValue"}, {"value", value}}};
  }};
}

Result<Json> ValueFor(const ValueType& type, const Request& request) {
  const Node value = request.properties["value"];
  const Node defined = request.activity["typeProperties"]["value"];
  // The portal saves nothing for an empty box, and quotes around some literals.
  if (!defined.exists()) return type.Blank();
  if (!value.exists() || value.is_unknown() || type.Fits(value.json())) return value.json();
  if (defined.json() == value.json()) {
    if (std::optional<Json> parsed = type.Parse(ToText(value.json()))) return *parsed;
  }
  return IsNot(value, fmt::format("of the variable's type, {}", type.name()));
}

bool ReadsItself(const std::string& name, const Request& request) {
  std::vector<Use> uses;
  std::vector<Error> errors;
  CollectUses(request.activity["typeProperties"]["value"], uses, errors);
  return std::ranges::any_of(uses, [&](const Use& use) {
    return use.reference.kind == Reference::Kind::kVariable &&
           EqualsIgnoringCase(use.reference.name, name);
  });
}

Result<Task> PrepareSet(const Request& request) {
  if (HAUL_TRY(request.properties["setSystemVariable"].BooleanOr(false))) {
    return PrepareReturn(request);
  }
  const Json value = HAUL_TRY(ValueFor(HAUL_TRY(TypeOfVariable(request)), request));
  const std::string name = HAUL_TRY(request.properties["variableName"].RequiredText());
  Task task{.run = [name, value](const ActivityContext& context) {
    context.flow.SetVariable(name, value);
    return Outcome{.output = {{"name", name}, {"value", value}}};
  }};
  if (request.surroundings.scope.is_rehearsal && ReadsItself(name, request)) {
    task.warnings.emplace_back("ADF refuses a value that reads the variable that it sets.");
  }
  return task;
}

Result<Task> PrepareAppend(const Request& request) {
  const Node place = request.properties["variableName"];
  if (const ValueType type = HAUL_TRY(TypeOfVariable(request)); !type.Fits(Json::array())) {
    return place.Invalid(fmt::format("the variable is of type {}, not Array", type.name()));
  }
  return Task{
      .run = [&request, name = HAUL_TRY(place.RequiredText())](const ActivityContext& context) {
        context.flow.AppendToVariable(name, request.properties["value"].json());
        return Outcome();
      }};
}

}  // namespace

ActivityKind SetVariableActivity() {
  return {.type = "SetVariable",
          .properties = {.used = {"variableName", "value", "setSystemVariable"}},
          .is_instant = true,
          .prepare = PrepareSet};
}

ActivityKind AppendVariableActivity() {
  return {.type = "AppendVariable",
          .properties = {.used = {"variableName", "value"}},
          .is_instant = true,
          .prepare = PrepareAppend};
}

}  // namespace haul
