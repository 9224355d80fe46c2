#include "database/dataset.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"

namespace haul {
namespace {

/// Unlike TextOr(), it shows where a rehearsal has a gap.
std::string NameIn(const Node& node) { return node.exists() ? ToText(node.json()) : ""; }

/// People type `[Order Details]` into these fields too, and ADF takes it.
std::string WithoutBrackets(const std::string& name) {
  return name.starts_with('[') && name.ends_with(']') ? SqlName::Parse(name).name : name;
}

}  // namespace

bool TableDataset::Is(const Dataset& dataset, std::span<const DatabaseConnector> connectors) {
  return std::ranges::any_of(connectors, [&](const DatabaseConnector& connector) {
    return std::ranges::any_of(connector.dataset_types, [&](const std::string& type) {
      return EqualsIgnoringCase(type, ToText(dataset.type.json()));
    });
  });
}

Result<TableDataset> TableDataset::From(const Dataset& dataset,
                                        std::span<const DatabaseConnector> connectors,
                                        const Access& access) {
  TableDataset bound{.properties = dataset.type_properties};
  const Node& properties = bound.properties;
  bound.database = HAUL_TRY(BindDatabase(dataset.service, connectors, access));
  HAUL_TRY(properties.Check({.used = {"schema", "table", "tableName", "database"}}));
  const std::string table = NameIn(properties["table"]);
  bound.table = table.empty() ? SqlName::Parse(NameIn(properties["tableName"]))
                              : SqlName{.name = WithoutBrackets(table)};
  if (bound.table.schema.empty())
    bound.table.schema = WithoutBrackets(NameIn(properties["schema"]));
  // Teradata's word for a schema.
  if (bound.table.schema.empty()) bound.table.schema = NameIn(properties["database"]);
  return bound;
}

Result<> TableDataset::CheckEnd(const Node& settings, std::string_view role) const {
  if (database.connector->check_end) HAUL_TRY(database.connector->check_end(settings));
  std::vector<std::string> types;
  for (const std::string& end : database.connector->end_types)
    types.push_back(end + std::string(role));
  // ADF takes the source of any of SQL Server's kin for the dataset of any other.
  for (const DatabaseConnector& kin : AllDatabaseConnectors()) {
    if (kin.engine > Engine::kSqlPool || database.connector->engine > Engine::kSqlPool) continue;
    for (const std::string& end : kin.end_types) types.push_back(end + std::string(role));
  }
  if (HAUL_TRY(settings.RequiredObject())["type"].Choice(types)) return {};
  return settings["type"].Invalid(fmt::format("it must be {} to suit its dataset", types[0]));
}

Result<> TableDataset::RequireTable() const {
  if (!table.name.empty() || properties.is_unknown()) return {};
  return properties["table"].Invalid("the dataset must name a table");
}

std::string TableDataset::Place() const {
  return table.name.empty() ? database.place
                            : fmt::format("{}, table {}", database.place, table.Plain());
}

}  // namespace haul
