#include "factory/arm_template.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "factory/arm_expression.h"
#include "factory/definition_file.h"

namespace haul {
namespace {

namespace fs = std::filesystem;

std::string LastPart(const std::string& path) { return path.substr(path.rfind('/') + 1); }

bool IsLink(const Json& resource) {
  const Json* type = FindMember(resource, "type");
  return type != nullptr && EqualsIgnoringCase(ToText(*type), "Microsoft.Resources/deployments");
}

/// `ARMTemplateParametersForFactory` and `arm_template.parameters` are named after their templates.
bool IsParameterFileOf(const fs::path& file, const fs::path& arm_template) {
  const auto letters = [](const fs::path& path) {
    std::string name = ToLower(path.stem().string());
    std::erase_if(name, [](char c) { return c == '_' || c == '-' || c == '.' || c == ' '; });
    return name;
  };
  constexpr std::string_view kWord = "parameters";
  std::string name = letters(file);
  const std::size_t at = name.rfind(kWord);
  return at != std::string::npos && name.erase(at, kWord.size()) == letters(arm_template);
}

/// Adds those of `{"name": {"value": ...}}` that have a value, and that `values` lacks.
void AddValues(const Node& given, Json& values) {
  for (const std::string& name : KeysOf(given.json())) {
    const Node value = given[name]["value"];
    if (value.exists() && FindMember(values, name) == nullptr) values[name] = value.json();
  }
}

class TemplateReader {
 public:
  TemplateReader(const fs::path& path, const Node& overrides)
      : folder_(path.parent_path()), overrides_(overrides), open_{path.filename()} {}

  Result<> Read(const Node& document, const Node& given) {
    Json values = overrides_.exists() ? overrides_.json() : Json::object();
    AddValues(given, values);
    const ArmScope scope(document, std::move(values));
    return ReadResources(document["resources"], scope);
  }

  std::vector<StoredDefinition> definitions;

 private:
  Result<> ReadResources(const Node& list, const ArmScope& scope) {
    for (const Node& resource : HAUL_TRY(list.Elements())) {
      const std::string type = HAUL_TRY(resource["type"].TextOr(""));
      if (IsLink(resource.json())) {
        HAUL_TRY(ReadLinked(resource["properties"], scope));
      } else if (const std::optional<Resource> kind = ResourceNamed(LastPart(type))) {
        HAUL_TRY(ReadDefinition(*kind, resource, scope));
        HAUL_TRY(ReadResources(resource["resources"], scope));
      }
    }
    return {};
  }

  Result<> ReadDefinition(Resource kind, const Node& resource, const ArmScope& scope) {
    const Node name = HAUL_TRY(scope.Resolve(resource["name"], IfUnset::kUseItsName));
    // Secrets are exported without values, and a stand-in for a service needs none.
    const bool may_lack_values = kind != Resource::kPipeline && kind != Resource::kDataset;
    const std::string path = HAUL_TRY(name.RequiredText());
    if (const std::string owner = path.substr(0, path.find('/'));
        definitions.empty() && owner != path && !owner.empty() && !owner.ends_with("Name")) {
      definitions.push_back({.kind = Resource::kFactory, .name = owner});
    }
    definitions.push_back(
        {.kind = kind,
         .name = LastPart(path),
         .properties = scope.Resolve(resource["properties"],
                                     may_lack_values ? IfUnset::kLeaveOut : IfUnset::kFail)});
    return {};
  }

  Result<> ReadLinked(const Node& deployment, const ArmScope& scope) {
    const Node given = HAUL_TRY(scope.Resolve(deployment["parameters"], IfUnset::kLeaveOut));
    if (deployment["template"].exists()) return Read(deployment["template"], given);
    // `[concat(parameters('containerUri'), '/ArmTemplate_0.json', parameters('sasToken'))]`
    const Node link = deployment["templateLink"];
    const std::string address = Dump(link.json());
    const std::size_t end = address.find(".json");
    if (end == std::string::npos) return link.Invalid("it names no .json file");
    const std::size_t start = address.find_last_of("/'\"", end) + 1;
    const std::string name = address.substr(start, end - start) + ".json";
    if (std::ranges::contains(open_, name)) return link.Invalid("the template links to itself");

    const fs::path beside = folder_ / name;
    const Node linked = HAUL_TRY(
        ReadJsonFile(fs::exists(beside) ? beside : folder_ / "linkedTemplates" / name, name));
    open_.push_back(name);
    HAUL_TRY(Read(linked, given));
    open_.pop_back();
    return {};
  }

  fs::path folder_;
  const Node& overrides_;
  std::vector<std::string> open_;
};

}  // namespace

bool IsArmTemplate(const Node& document) { return document["resources"].json().is_array(); }

bool HasLinkedTemplates(const Node& document) {
  return IsArmTemplate(document) && std::ranges::any_of(document["resources"].json(), IsLink);
}

Result<std::vector<StoredDefinition>> ReadArmTemplate(const fs::path& path, const Node& document,
                                                      const Node& overrides) {
  Node given;
  for (const fs::path& file : ChildrenOf(path.parent_path())) {
    if (!IsJsonFile(file) || !IsParameterFileOf(file, path)) continue;
    given = HAUL_TRY(ReadJsonFile(file, file.filename()))["parameters"];
  }
  TemplateReader reader(path, overrides);
  HAUL_TRY(reader.Read(document, given));
  return std::move(reader.definitions);
}

}  // namespace haul
