#include "cli/supports_command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/process.h"
#include "database/load/sink.h"
#include "database/read/source.h"
#include "pipeline/activities/kinds.h"

namespace haul {
namespace {

std::string Listed(const std::vector<std::string_view>& names) {
  std::vector<std::string_view> unique;
  for (const std::string_view name : names) {
    if (!std::ranges::contains(unique, name)) unique.push_back(name);
  }
  return unique.empty() ? "" : fmt::format("`{}`", fmt::join(unique, "`, `"));
}

void PrintHeading(std::string_view title, std::string_view first_column) {
  PrintResult(
      fmt::format("### {}\n\n| {} | Used | Accepted, without effect | Refused |\n|---|---|---|---|",
                  title, first_column));
}

void PrintRow(const std::string& subject, const Properties& properties) {
  PrintResult(fmt::format("| {} | {} | {} | {} |", subject, Listed(properties.used),
                          Listed(properties.cosmetic), Listed(properties.unsupported)));
}

}  // namespace

void SupportsCommand() {
  PrintHeading("Activities", "Type");
  for (const ActivityKind& kind : AllActivityKinds()) {
    PrintRow(std::string(kind.type), kind.properties + Properties{.used = kind.deferred});
  }
  const Connectors connectors = AllConnectors();
  PrintResult("");
  PrintHeading("Formats", "Dataset type");
  for (const FormatConnector& format : connectors.formats) {
    PrintRow(format.name, format.dataset + format.read_settings + format.write_settings);
  }
  PrintResult("");
  PrintHeading("File stores", "Linked service type");
  for (const StoreConnector& store : connectors.stores) {
    Properties own = store.location + store.read_settings + store.write_settings + store.service;
    if (!store.container_key.empty()) own.used.insert(own.used.begin(), store.container_key);
    PrintRow(fmt::format("{}{}", fmt::join(store.service_types, ", "),
                         store.open ? "" : " (stand-in only)"),
             own);
  }
  PrintResult("");
  PrintHeading("Web services", "Linked service type");
  for (const TableConnector& table : connectors.tables) {
    PrintRow(table.service_type,
             table.dataset + table.source_settings + table.sink_settings + table.service);
  }
  PrintResult("");
  PrintHeading("Databases", "Linked service type");
  PrintRow("Every source", DatabaseSource::Settings());
  PrintRow("Every sink", DatabaseSink::Settings());
  for (const DatabaseConnector& database : connectors.databases) {
    PrintRow(std::string(database.service_type),
             database.service + database.source_settings + database.sink_settings);
  }
}

}  // namespace haul
