#include "factory/bindings_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "factory/definition_file.h"

namespace haul {
namespace {

constexpr std::int64_t kVersion = 1;

Result<> CheckStandIn(const Node& stand_in) {
  HAUL_TRY(HAUL_TRY(stand_in.RequiredObject()).Check({.used = {"output", "command"}}));
  const Node command = stand_in["command"];
  if (stand_in["output"].exists() == command.exists()) {
    return stand_in.Invalid("it must have either output or command");
  }
  if (!command.exists())
    return stand_in["output"].RequiredObject().transform([](const Node& /*output*/) {});
  if (command.json().is_array() && command.IsSet()) return {};
  return command.Invalid("it must be an array: a program, then its arguments");
}

}  // namespace

Result<Node> ReadBindingsFile(const std::filesystem::path& path) {
  Node bindings = HAUL_TRY(HAUL_TRY(ReadJsonFile(path, path.filename())).RequiredObject());
  if (HAUL_TRY(bindings["version"].IntegerOr(kVersion, 1)) > kVersion) {
    return bindings["version"].Unsupported("these bindings are for a later version of haul");
  }
  const Properties sections = {.used = {"linkedServices", "globalParameters", "templateParameters",
                                        "activities", "procedures", "triggers", "dataFlows"}};
  HAUL_TRY(bindings.Check(sections + Properties{.cosmetic = {"version", "$schema"}}));
  for (const std::string_view key : sections.used) {
    if (bindings[key].exists()) HAUL_TRY(bindings[key].RequiredObject());
  }
  for (const std::string& name : KeysOf(bindings["linkedServices"].json())) {
    const Node service = HAUL_TRY(bindings["linkedServices"][name].RequiredObject());
    HAUL_TRY(service.Check({.used = {"type", "typeProperties"}}));
    const Node properties = service["typeProperties"];
    if (properties.exists() || !service["type"].exists()) HAUL_TRY(properties.RequiredObject());
  }
  for (const std::string& name : KeysOf(bindings["activities"].json())) {
    HAUL_TRY(CheckStandIn(bindings["activities"][name]));
  }
  HAUL_TRY(bindings["dataFlows"].Check({.used = {"acceptOwnHashes"}}));
  return bindings;
}

Result<> CheckAllAreUsed(const Node& bindings, std::span<const Factory> factories) {
  const Node services = bindings["linkedServices"];
  for (const std::string& name : KeysOf(services.json())) {
    if (std::ranges::none_of(factories, [&](const Factory& each) { return each.Mentions(name); })) {
      return services[name].Invalid(
          fmt::format("the factory has no linked service {}", Quote(name)),
          Suggest(name, factories[0].Names(Resource::kLinkedService)));
    }
  }
  return {};
}

}  // namespace haul
