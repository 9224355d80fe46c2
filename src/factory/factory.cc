#include "factory/factory.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace haul {
namespace {

bool RefersTo(const Json& value, const std::string& name) {
  const Json* reference = FindMember(value, "referenceName");
  if (reference != nullptr && EqualsIgnoringCase(ToText(*reference), name)) return true;
  // So does a data flow's script name a workspace's database.
  if (value.is_string() && ToText(value).contains(fmt::format("database: '{}'", name))) return true;
  return value.is_structured() &&
         std::ranges::any_of(value, [&](const Json& child) { return RefersTo(child, name); });
}

}  // namespace

Factory::Factory(std::filesystem::path folder, std::vector<StoredDefinition> definitions,
                 Node bindings, std::filesystem::path bindings_folder)
    : folder_(std::move(folder)),
      definitions_(std::move(definitions)),
      bindings_(std::move(bindings)),
      bindings_folder_(std::move(bindings_folder)) {}

std::string Factory::Name() const {
  const std::vector<std::string> names = Names(Resource::kFactory);
  return names.empty() ? folder_.filename().string() : names[0];
}

std::vector<std::string> Factory::Names(Resource kind) const {
  std::vector<std::string> names;
  for (const StoredDefinition& each : definitions_) {
    if (each.kind == kind && !std::ranges::contains(names, each.name)) names.push_back(each.name);
  }
  return names;
}

Result<Json> Factory::GlobalParameters() const {
  const Node bound = bindings_["globalParameters"];
  Json values = bound.exists() ? bound.json() : Json::object();
  for (const StoredDefinition& each : definitions_) {
    if (each.kind != Resource::kFactory && each.kind != Resource::kGlobalParameters) continue;
    Node declared = HAUL_TRY(each.properties);
    if (each.kind == Resource::kFactory) declared = declared["globalParameters"];
    for (const std::string& name : KeysOf(declared.json())) {
      if (FindMember(values, name) == nullptr) values[name] = declared[name]["value"].json();
    }
  }
  return values;
}

Result<Definition> Factory::Find(Resource kind, const std::string& name,
                                 const std::string& asker) const {
  std::vector<const StoredDefinition*> matches;
  for (const StoredDefinition& each : definitions_) {
    if (each.kind == kind && EqualsIgnoringCase(each.name, name)) matches.push_back(&each);
  }
  const auto is_inexact = [&](const StoredDefinition* each) { return each->name != name; };
  if (!std::ranges::all_of(matches, is_inexact)) std::erase_if(matches, is_inexact);

  const bool is_service = kind == Resource::kLinkedService;
  const Node binding = is_service ? bindings_["linkedServices"][name] : Node();
  const std::string_view noun = std::array{"pipeline", "dataset",   "linked service", "credential",
                                           "factory",  "parameter", "trigger",        "data flow"}
                                    .at(std::to_underlying(kind));
  if (matches.empty() && binding["type"].exists()) {
    return Definition{.name = name, .binding = binding};
  }
  if (matches.empty()) {
    return Fail({.fault = Fault::kMissing,
                 .code = "BadRequest",
                 .where = asker,
                 .message = fmt::format("there is no {} {}", noun, Quote(name)),
                 .remedy = is_service && Names(kind).empty()
                               ? "Define it under linkedServices in haul.json; with --local, "
                                 "its type is enough."
                               : Suggest(name, Names(kind))});
  }
  const Node properties = HAUL_TRY(matches[0]->properties);
  for (const StoredDefinition* other : std::span(matches).subspan(1)) {
    if (const Node rival = HAUL_TRY(other->properties); rival.json() != properties.json()) {
      return rival.Invalid(
          fmt::format("the {} {} is also defined in {}", noun, Quote(name), properties.where()),
          "Remove or rename one of them.");
    }
  }
  return Definition{.name = matches[0]->name, .properties = properties, .binding = binding};
}

bool Factory::Mentions(const std::string& service) const {
  return std::ranges::any_of(definitions_, [&](const StoredDefinition& each) {
    return each.kind == Resource::kLinkedService
               ? EqualsIgnoringCase(each.name, service)
               : each.properties && RefersTo(each.properties->json(), service);
  });
}

}  // namespace haul
