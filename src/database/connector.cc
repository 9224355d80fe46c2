#include "database/connector.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "base/text.h"

namespace haul {
namespace {

/// The databases of a parameterised service share a script, unless one has its own.
std::filesystem::path FirstScript(const std::filesystem::path& folder,
                                  const LinkedService& service) {
  const std::filesystem::path own = folder / (service.LocalName() + ".sql");
  std::error_code unreadable;
  return std::filesystem::exists(own, unreadable) ? own : folder / (service.name + ".sql");
}

}  // namespace

std::span<const DatabaseConnector> AllDatabaseConnectors() {
  static const std::vector<DatabaseConnector> kConnectors = [] {
    std::vector<DatabaseConnector> all;
    all.append_range(SqlServerConnectors());

    all.append_range(PostgresConnectors());

    all.append_range(MySqlConnectors());

    all.append_range(OdbcConnectors());
    return all;
  }();
  return kConnectors;
}

const DatabaseConnector* FindDatabaseConnector(const Node& service_type,
                                               std::span<const DatabaseConnector> connectors) {
  const auto found = std::ranges::find_if(connectors, [&](const DatabaseConnector& connector) {
    return EqualsIgnoringCase(connector.service_type, ToText(service_type.json()));
  });
  return found == connectors.end() ? nullptr : &*found;
}

Result<Database> BindDatabase(const LinkedService& service,
                              std::span<const DatabaseConnector> connectors, const Access& access) {
  const DatabaseConnector* connector = FindDatabaseConnector(service.type, connectors);
  if (connector == nullptr) {
    return service.type.Unsupported(fmt::format("haul has no database of type {}",
                                                Quote(HAUL_TRY(service.type.RequiredText()))));
  }
  Database database;
  if (const auto& folder = access.bindings.local_folder; folder && !service.is_bound) {
    database = EmbeddedDatabase(*folder / (service.LocalName() + ".duckdb"),
                                FirstScript(*folder, service), connector->engine);
    database.is_embedded = true;
  } else {
    const Node properties = HAUL_TRY(service.type_properties.Resolved(service.scope));
    HAUL_TRY(properties.Check(connector->service));
    database =
        HAUL_TRY(connector->open({.service = service, .properties = properties, .access = access}));
  }
  const DatabaseConnector* original = FindDatabaseConnector(service.original_type, connectors);
  database.connector = original != nullptr ? original : connector;
  database.procedures = access.factory.bindings()["procedures"];
  database.bindings_folder = access.factory.bindings_folder();
  return database;
}

}  // namespace haul
