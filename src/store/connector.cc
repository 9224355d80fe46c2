#include "store/connector.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "store/local_store.h"
#include "store/path.h"

namespace haul {
namespace {

Result<const StoreConnector*> ConnectorFor(const Node& type,
                                           std::span<const StoreConnector> connectors) {
  const std::string name = HAUL_TRY(type.RequiredText());
  for (const StoreConnector& connector : connectors) {
    const auto is_it = [&](std::string_view known) { return EqualsIgnoringCase(known, name); };
    if (std::ranges::any_of(connector.service_types, is_it)) return &connector;
  }
  return type.Unsupported(fmt::format("haul has no file store of type {}", Quote(name)));
}

}  // namespace

Result<std::string> PathOf(const Node& node) {
  if (node.is_unknown()) return CleanPath(ToText(node.json()));
  return Within(node.where(), CleanPath(HAUL_TRY(node.TextOr(""))));
}

Result<Location> Location::From(const Node& location, const StoreConnector& connector) {
  HAUL_TRY(location.RequiredObject());
  Properties properties =
      connector.location + Properties{.used = {"folderPath", "fileName"}, .cosmetic = {"type"}};
  if (connector.is_one_download) {
    properties = connector.location +
                 Properties{.cosmetic = {"type"}, .unsupported = {"folderPath", "fileName"}};
  }
  if (!connector.container_key.empty()) properties.used.push_back(connector.container_key);
  // Templates name the container in Blob's way as well as in their own store's.
  if (location[connector.container_key].exists()) properties.cosmetic.emplace_back("container");
  HAUL_TRY(location.Check(properties));
  const std::string container = HAUL_TRY(PathOf(location[connector.container_key]));
  const std::string folder = HAUL_TRY(PathOf(location["folderPath"]));
  const std::string file_name = HAUL_TRY(PathOf(location["fileName"]));
  return Location{
      .container = container, .folder = JoinPath(container, folder), .file_name = file_name};
}

Result<BoundStore> BindStore(const LinkedService& service,
                             std::span<const StoreConnector> connectors, const Access& access,
                             const StoreUse& use) {
  const Bindings& bindings = access.bindings;
  const StoreConnector* connector = HAUL_TRY(ConnectorFor(service.type, connectors));
  BoundStore bound{.connector =
                       ConnectorFor(service.original_type, connectors).value_or(connector)};
  if (bindings.local_folder && !service.is_bound && !connector->is_one_download) {
    bound.store = OpenLocalStore(*bindings.local_folder / service.LocalName());
  } else if (connector->open) {
    const Node properties = HAUL_TRY(service.type_properties.Resolved(service.scope));
    if (!connector->service.used.empty()) HAUL_TRY(properties.Check(connector->service));
    bound.store = HAUL_TRY(connector->open(
        {.service = service, .properties = properties, .use = use, .access = access}));
  } else {
    return service.type.Unsupported(
        fmt::format("haul cannot connect to {}", ToText(service.type.json())),
        service.is_bound ? "Bind it to a FileServer."
                         : fmt::format("With --local DIR, the folder DIR/{} stands in for it.",
                                       service.LocalName()));
  }
  return bound;
}

Result<std::shared_ptr<PermissionStore>> BindPermissions(const LinkedService& service,
                                                         std::span<const StoreConnector> connectors,
                                                         const Access& access,
                                                         const StoreUse& use) {
  if (access.bindings.local_folder && !service.is_bound) return nullptr;
  const StoreConnector* connector = HAUL_TRY(ConnectorFor(service.type, connectors));
  if (!connector->open_permissions) {
    if (service.is_bound && service.type.json() != service.original_type.json()) return nullptr;
    return service.type.Unsupported("ACLs, owners and groups are preserved only in ADLS Gen2");
  }
  const Node properties = HAUL_TRY(service.type_properties.Resolved(service.scope));
  return connector->open_permissions(
      {.service = service, .properties = properties, .use = use, .access = access});
}

}  // namespace haul
