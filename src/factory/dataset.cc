#include "factory/dataset.h"

#include <nlohmann/json.hpp>

#include "factory/parameters.h"

namespace haul {
namespace {

/// Finds what `reference` names, and sets `parameters` to the values that it passes.
Result<Definition> Follow(const Factory& factory, Resource kind, const Node& reference,
                          Value& parameters, Secrets& secrets) {
  const Node name = reference["referenceName"];
  Definition found = HAUL_TRY(factory.Find(kind, HAUL_TRY(name.RequiredText()), name.where()));
  parameters = std::make_shared<const Json>(
      HAUL_TRY(BindParameters(found.properties["parameters"], reference["parameters"], secrets)));
  return found;
}

}  // namespace

Result<LinkedService> FollowLinkedService(const Factory& factory, const Node& reference,
                                          const Scope& scope, Secrets& secrets) {
  LinkedService service{.scope = scope};
  const auto [name, properties, is_bound] = HAUL_TRY(
      Follow(factory, Resource::kLinkedService, reference, service.scope.linked_service, secrets));
  service.is_bound = is_bound;
  service.name = name;
  service.type = properties["type"];
  service.type_properties = properties["typeProperties"];
  for (const Json& value : *service.scope.linked_service) {
    const std::string text = ToText(value);
    if (secrets.Redact(text) == text) service.arguments.push_back(text);
  }
  return service;
}

Result<Dataset> FollowDataset(const Factory& factory, const Node& reference, const Scope& scope,
                              Secrets& secrets) {
  Scope inner = scope;
  const auto [name, properties, is_bound] =
      HAUL_TRY(Follow(factory, Resource::kDataset, reference, inner.dataset, secrets));
  const Node service = HAUL_TRY(properties["linkedServiceName"].Resolved(inner));
  Dataset dataset{.name = name, .type = properties["type"]};
  dataset.type_properties = HAUL_TRY(properties["typeProperties"].Resolved(inner));
  dataset.structure = HAUL_TRY(properties["structure"].Resolved(inner));
  dataset.service = HAUL_TRY(FollowLinkedService(factory, service, scope, secrets));
  return dataset;
}

}  // namespace haul
