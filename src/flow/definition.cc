#include "flow/definition.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "expr/value.h"

namespace haul::flow {
namespace {

const Properties kReference = {
    .used = {"referenceName", "parameters", "datasetParameters", "linkedServiceParameters"},
    .cosmetic = {"type"}};
const Properties kFlow = {
    .used = {"sources", "sinks", "transformations", "script", "scriptLines", "udfLibraries"}};
// The script's options say whether the last two are used.
const Properties kEntry = {
    .used = {"name", "dataset", "linkedService", "script"},
    .cosmetic = {"description", "schemaLinkedService", "rejectedDataLinkedService"},
    .unsupported = {"flowlet"}};

Result<Definition> Follow(const Factory& factory, const Node& reference, std::string_view type) {
  const Node name = reference["referenceName"];
  Definition found =
      HAUL_TRY(factory.Find(Resource::kDataFlow, HAUL_TRY(name.RequiredText()), name.where()));
  const Node declared = found.properties["type"];
  const std::string actual = HAUL_TRY(declared.TextOr(type));
  if (EqualsIgnoringCase(actual, type)) return found;
  if (EqualsIgnoringCase(actual, "WranglingDataFlow")) {
    return declared.Unsupported("haul does not run Power Query");
  }
  return declared.Invalid(fmt::format("it must be {}", type));
}

/// Old flows have a script on each step.
Result<std::string> ScriptOf(const Node& properties) {
  std::vector<Node> parts = HAUL_TRY(properties["scriptLines"].Elements());
  if (parts.empty() && properties["script"].IsSet()) parts = {properties["script"]};
  if (parts.empty()) {
    for (const char* list : {"sources", "transformations", "sinks"}) {
      for (const Node& step : HAUL_TRY(properties[list].Elements())) {
        if (step["script"].IsSet()) parts.push_back(step["script"]);
      }
    }
  }
  std::string text;
  for (const Node& part : parts) text += HAUL_TRY(part.TextOr("")) + '\n';
  return text;
}

Result<std::vector<LibraryFunction>> ReadLibraries(const Node& references, const Factory& factory) {
  std::vector<LibraryFunction> functions;
  for (const Node& reference : HAUL_TRY(references.Elements())) {
    const Definition library = HAUL_TRY(Follow(factory, reference, "UDFLibrary"));
    const std::string text = HAUL_TRY(ScriptOf(library.properties["typeProperties"]));
    functions.append_range(HAUL_TRY(Within("library " + Quote(library.name), ParseLibrary(text))));
  }
  return functions;
}

/// A pipeline's value as the flow's language spells it.
std::string LiteralOf(const Json& value) {
  std::vector<std::string> parts;
  if (value.is_array()) {
    std::ranges::transform(value, std::back_inserter(parts), LiteralOf);
  } else if (value.is_object()) {
    for (const auto& [key, member] : value.items()) {
      parts.push_back(LiteralOf(key) + " -> " + LiteralOf(member));
    }
  } else if (!value.is_string()) {
    return Dump(value);
  } else {
    std::string text = "'";
    for (const char c : TextOf(value)) {
      if (c == '\'' || c == '\\') text += '\\';
      text += c;
    }
    return text + '\'';
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

/// The pipeline has evaluated each once. A text is now an expression of the flow's.
Result<std::vector<Argument>> ReadArguments(const Node& given) {
  std::vector<Argument> arguments;
  if (given.exists()) HAUL_TRY(given.RequiredObject());
  for (const std::string& name : KeysOf(given.json())) {
    const Node value = given[name];
    if (!value.exists()) continue;
    Argument& argument = arguments.emplace_back(name);
    if (HoldsUnknown(value.json())) continue;
    const bool is_text = value.json().is_string() || value["type"].json() == "SecureString";
    argument.expression = is_text ? HAUL_TRY(value.TextOr("")) : LiteralOf(value.json());
  }
  return arguments;
}

}  // namespace

Properties FlowProperties() {
  return {.used = {"dataflow", "staging", "cacheSinks", "continueOnError", "traceLevel"},
          .cosmetic = {"compute", "integrationRuntime", "runConcurrently",
                       "sourceStagingConcurrency", "continuationSettings"}};
}

Result<FlowDefinition> FlowDefinition::From(const Node& input, const Surroundings& surroundings) {
  const Node reference = HAUL_TRY(input["dataflow"].RequiredObject());
  HAUL_TRY(reference.Check(kReference));
  HAUL_TRY(input["cacheSinks"].Check({.used = {"firstRowOnly"}}));
  HAUL_TRY(input["staging"].Check({.used = {"linkedService", "folderPath"}}));
  const Definition found = HAUL_TRY(Follow(surroundings.factory, reference, "MappingDataFlow"));
  const Node properties = HAUL_TRY(found.properties["typeProperties"].RequiredObject());
  HAUL_TRY(properties.Check(kFlow));

  FlowDefinition flow{.name = found.name, .input = input};
  Result<Script> script = ParseScript(HAUL_TRY(ScriptOf(properties)));
  if (!script) return Fail(flow.Placed(script.error()));
  flow.script = *std::move(script);
  flow.library = HAUL_TRY(ReadLibraries(properties["udfLibraries"], surroundings.factory));
  flow.arguments = HAUL_TRY(ReadArguments(reference["parameters"]));
  for (const char* list : {"sources", "sinks"}) {
    flow.entries.append_range(HAUL_TRY(properties[list].Elements()));
  }
  for (const Node& entry : flow.entries) HAUL_TRY(entry.Check(kEntry));
  flow.counts_steps = HAUL_TRY(input["traceLevel"].Choice({"Coarse", "None", "Fine"})) == 2;
  flow.continues_on_error = HAUL_TRY(input["continueOnError"].BooleanOr(false));
  flow.returns_first_rows = HAUL_TRY(input["cacheSinks"]["firstRowOnly"].BooleanOr(false));
  return flow;
}

EndDefinition FlowDefinition::End(const EndStep& step) const {
  const Node reference = input["dataflow"];
  const auto entry = std::ranges::find_if(entries, [&](const Node& each) {
    return EqualsIgnoringCase(ToText(each["name"].json()), step.name);
  });
  return {.name = step.name,
          .entry = entry == entries.end() ? Node() : *entry,
          .options = Node(step.options, Placed({.where = step.where}).where),
          .dataset_arguments = reference["datasetParameters"][step.name],
          .service_arguments = reference["linkedServiceParameters"][step.name]["linkedService"]};
}

Error FlowDefinition::Placed(const Error& error) const {
  const std::string place = "data flow " + Quote(name);
  return error.where.contains(place) ? error : error.Within(place);
}

}  // namespace haul::flow
