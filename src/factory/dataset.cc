#include "factory/dataset.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "factory/parameters.h"
#include "factory/sql_pool.h"

namespace haul {
namespace {

/// Percent-encodes what would let two services share a folder, or leave the local one.
std::string NamePart(std::string_view text) {
  std::string part;
  for (const char c : text) {
    const bool is_plain =
        !std::string_view("/%+").contains(c) && c != '\0' && (c != '.' || !part.empty());
    part += is_plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return part;
}

/// Finds what `reference` names, and sets `parameters` to the values that it passes.
Result<Definition> Follow(const Factory& factory, Resource kind, const Node& reference,
                          Value& parameters, Secrets& secrets) {
  const Node name = reference["referenceName"];
  Definition found = HAUL_TRY(factory.Find(kind, HAUL_TRY(name.RequiredText()), name.where()));
  parameters =
      std::make_shared<const Json>(found.properties.exists() || !reference["parameters"].exists()
                                       ? HAUL_TRY(BindParameters(found.properties["parameters"],
                                                                 reference["parameters"], secrets))
                                       : reference["parameters"].json());
  return found;
}

/// A binding with a type replaces the service, and one without patches it. A type alone does not
/// say where the service is, which leaves that to `--local`.
void Bind(const Node& binding, LinkedService& service) {
  service.is_bound = binding["typeProperties"].exists();
  if (binding["type"].exists()) {
    service.type = binding["type"];
    service.type_properties = binding["typeProperties"];
    return;
  }
  Json patched = service.type_properties.json();
  patched.merge_patch(binding["typeProperties"].json());
  service.type_properties = Node(std::move(patched), binding["typeProperties"].where());
}

}  // namespace

std::string LinkedService::LocalName() const {
  std::string local = NamePart(name);
  for (const std::string& argument : arguments) local += '+' + NamePart(argument);
  return local;
}

Result<LinkedService> FollowLinkedService(const Factory& factory, const Node& reference,
                                          const Scope& scope, Secrets& secrets) {
  LinkedService service{.scope = scope};
  const auto [name, properties, binding] = HAUL_TRY(
      Follow(factory, Resource::kLinkedService, reference, service.scope.linked_service, secrets));
  service.name = name;
  service.original_type = service.type = properties["type"];
  service.type_properties = properties["typeProperties"];
  if (binding.exists()) Bind(binding, service);
  for (const Json& value : *service.scope.linked_service) {
    const std::string text = ToText(value);
    if (secrets.Redact(text) == text) service.arguments.push_back(text);
  }
  return service;
}

Result<LinkedService> FollowSqlPool(const Factory& factory, const Node& reference,
                                    const Scope& scope) {
  LinkedService service{.type = Node("AzureSqlDW", reference.where()), .scope = scope};
  service.name = HAUL_TRY(reference["referenceName"].RequiredText());
  service.original_type = service.type;
  // The workspace, which no file names, is its server.
  service.type_properties = Node(Json{{"database", service.name}}, reference.where());
  if (const Node binding = factory.bindings()["linkedServices"][service.name]; binding.exists()) {
    Bind(binding, service);
  }
  return service;
}

Result<Dataset> FollowDataset(const Factory& factory, const Node& reference, const Scope& scope,
                              Secrets& secrets) {
  Scope inner = scope;
  const auto [name, properties, binding] =
      HAUL_TRY(Follow(factory, Resource::kDataset, reference, inner.dataset, secrets));
  const Node service = HAUL_TRY(properties["linkedServiceName"].Resolved(inner));
  Dataset dataset{.name = name, .type = properties["type"]};
  dataset.type_properties = HAUL_TRY(properties["typeProperties"].Resolved(inner));
  dataset.structure = HAUL_TRY(properties["structure"].Resolved(inner));
  const Node pool = HAUL_TRY(properties["sqlPool"].Resolved(inner));
  dataset.service = HAUL_TRY(pool.exists() ? FollowSqlPool(factory, pool, scope)
                                           : FollowLinkedService(factory, service, scope, secrets));
  // A service that only a binding defines is of the kind that `AzureBlobFSLocation` implies.
  const Node location = dataset.type_properties["location"]["type"];
  if (const std::string type = ToText(location.json());
      !dataset.service.original_type.exists() && type.ends_with("Location")) {
    dataset.service.original_type = Node(type.substr(0, type.rfind('L')), location.where());
  }
  return dataset;
}

}  // namespace haul
