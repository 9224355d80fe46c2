#include "table/azure/connector.h"

#include <fmt/format.h>

#include <optional>

#include "net/sign_in.h"
#include "table/azure/entities.h"
#include "table/fetched_rows.h"

namespace haul {
namespace {

Result<TableSource> OpenSource(const TableRequest& table) {
  EntityQuery query;
  query.table = HAUL_TRY(table.dataset.type_properties["tableName"].RequiredText());
  query.filter = HAUL_TRY(table.settings["azureTableSourceQuery"].TextOr(""));
  query.may_lack_table =
      HAUL_TRY(table.settings["azureTableSourceIgnoreTableNotFound"].BooleanOr(false));
  const LinkedService& service = table.dataset.service;
  const std::optional<StorageAccount> account = HAUL_TRY(
      ReadAccount({.service = service, .properties = table.service, .access = table.access},
                  "Table", "connectionString"));
  const auto fetch = [=,
                      channel = Channel(table.access.bindings.is_live, table.access.cancellation),
                      &secrets = table.access.secrets](TemporaryFile& lines, Schema& columns) {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only a rehearsal has none.
    return FetchEntities(query, account.value(), channel, secrets, lines, columns);
  };
  const std::string home = account ? account->address : fmt::format("{{{}}}", service.name);
  TableSource source = OpenFetchedRows(fmt::format("{}/{}", home, query.table), query.table, fetch);
  source.has_name = query.filter.empty();
  return source;
}

Result<TableSink> RefuseSink(const TableRequest& table) {
  return table.settings["type"].Unsupported("haul only reads Azure tables");
}

}  // namespace

TableConnector AzureTableConnector() {
  return {
      .service_type = "AzureTableStorage",
      .dataset_type = "AzureTable",
      .end_type = "AzureTable",
      .service =
          IdentityProperties() + Properties{.used = {"connectionString", "accountKey", "sasUri",
                                                     "sasToken", "serviceEndpoint"},
                                            .cosmetic = {"encryptedCredential"}},
      .dataset = {.used = {"tableName"}},
      .source_settings = {.used = {"azureTableSourceQuery", "azureTableSourceIgnoreTableNotFound"}},
      .sink_settings = {.unsupported = {"azureTableDefaultPartitionKeyValue",
                                        "azureTableInsertType", "azureTablePartitionKeyName",
                                        "azureTableRowKeyName"}},
      .source = OpenSource,
      .sink = RefuseSink};
}

}  // namespace haul
