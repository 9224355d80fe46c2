// The calls that list and get definitions.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "factory/definition_file.h"
#include "server/call.h"

namespace haul {
namespace {

/// A definition may hold a credential as plain text, under a key that has one of these.
constexpr std::array kSecretWords = {
    "password", "pwd",     "secret", "token",         "credential",       "authorization",
    "pfx",      "api-key", "apikey", "functions-key", "subscription-key", "cookie"};

/// What says where a linked service is, and no more.
constexpr std::array kOpenServiceKeys = {
    "server", "host",          "port",      "database", "authenticationtype",
    "type",   "referencename", "secretname"};

void Mask(Json& value, bool is_secret, bool is_service) {
  if (value.is_string()) {
    // A URL's query may be a signature.
    const std::string& text = value.get_ref<std::string&>();
    if (is_secret || (text.contains("://") && (text.contains("sig=") || text.contains("code=")))) {
      value = Secrets::kMask;
    }
  } else if (value.is_array()) {
    for (Json& element : value) Mask(element, is_secret, is_service);
  } else if (value.is_object()) {
    const Json* type = FindMember(value, "type");
    is_secret |= type != nullptr && ToLower(ToText(*type)) == "securestring";
    for (const auto& [key, member] : value.items()) {
      const std::string name = ToLower(key);
      if (member.is_string() &&
          (name == "type" || (is_service && std::ranges::contains(kOpenServiceKeys, name))))
        continue;
      const bool sounds_secret =
          std::ranges::any_of(kSecretWords, [&](const char* word) { return name.contains(word); });
      Mask(member,
           is_secret || sounds_secret ||
               (is_service && (name == "typeproperties" || name == "defaultvalue")),
           is_service);
    }
  }
}

/// A trigger's arguments do not say which of their parameters are secure.
void MaskArguments(Json& value, const Factory& factory) {
  if (!value.is_structured()) return;
  const Node call(value, "");
  const Result<Definition> pipeline = factory.Find(
      Resource::kPipeline, ToText(call["pipelineReference"]["referenceName"].json()), "");
  for (const auto& [key, member] : value.items()) {
    if (!EqualsIgnoringCase(key, "parameters") || !member.is_object()) {
      MaskArguments(member, factory);
      continue;
    }
    for (const auto& [name, argument] : member.items()) {
      const bool is_secure =
          !pipeline ||
          EqualsIgnoringCase(ToText(pipeline->properties["parameters"][name]["type"].json()),
                             "SecureString");
      Mask(argument, is_secure, false);
    }
  }
}

Result<Resource> KindOf(const ApiCall& call) {
  const std::optional<Resource> kind = ResourceNamed(call.names[0]);
  if (!kind || (*kind > Resource::kLinkedService && *kind != Resource::kTrigger)) {
    return NotFound("haul lists pipelines, datasets, linkedservices and triggers");
  }
  return *kind;
}

Result<Json> ResourceOf(const ApiCall& call, const Factory& factory, Resource kind,
                        const std::string& name) {
  const Definition definition = HAUL_TRY(factory.Find(kind, name, ""));
  Json properties = definition.properties.json();
  Mask(properties, false, kind == Resource::kLinkedService);
  if (kind == Resource::kTrigger && properties.is_object()) {
    MaskArguments(properties, factory);
    properties.update(HAUL_TRY(call.scheduler.StateOf(name)));
  }
  const std::string collection = ToLower(call.names[0]);
  return Json{{"id", fmt::format("{}/{}/{}", call.root, collection, definition.name)},
              {"name", definition.name},
              {"type", "Microsoft.DataFactory/factories/" + collection},
              {"properties", std::move(properties)}};
}

}  // namespace

Result<Json> GetFactory(const ApiCall& call) {
  const SharedProject project = HAUL_TRY(call.factory.Current());
  return Json{{"id", call.root},
              {"name", project->factory.Name()},
              {"type", "Microsoft.DataFactory/factories"},
              {"properties", {{"provisioningState", "Succeeded"}, {"version", "2018-06-01"}}}};
}

Result<Json> ListDefinitions(const ApiCall& call) {
  const Resource kind = HAUL_TRY(KindOf(call));
  const SharedProject project = HAUL_TRY(call.factory.Current());
  Json list = Json::array();
  for (const std::string& name : project->factory.Names(kind)) {
    // Getting a broken one by its name says what is wrong with it.
    list.push_back(ResourceOf(call, project->factory, kind, name).value_or(Json{{"name", name}}));
  }
  return Json{{"value", std::move(list)}};
}

Result<Json> GetDefinition(const ApiCall& call) {
  const Resource kind = HAUL_TRY(KindOf(call));
  const SharedProject project = HAUL_TRY(call.factory.Current());
  return ResourceOf(call, project->factory, kind, call.names[1]);
}

}  // namespace haul
