#include "pipeline/activities/table_place.h"

#include "database/session.h"
#include "factory/sql_pool.h"
#include "pipeline/activities/file_place.h"

namespace haul {

Result<std::optional<TableDataset>> TableOf(const Node& reference,
                                            const Surroundings& surroundings) {
  const Dataset dataset = HAUL_TRY(DatasetOf(reference, surroundings));
  const std::span<const DatabaseConnector> connectors = surroundings.connectors.databases;
  if (!TableDataset::Is(dataset, connectors)) return std::nullopt;
  TableDataset table = HAUL_TRY(TableDataset::From(dataset, connectors, surroundings));
  HAUL_TRY(table.RequireTable());
  return table;
}

Result<SqlTable> DescribeTable(const TableDataset& dataset, const Cancellation& cancellation) {
  const std::unique_ptr<Session> session = HAUL_TRY(Session::Open(dataset.database, cancellation));
  const std::optional<SqlTable> table =
      HAUL_TRY(session->Watch({}, [&] { return session->connection().Describe(dataset.table); }));
  if (table) return *table;
  return Fail({.fault = Fault::kNotFound,
               .code = "SqlOperationFailed",
               .where = dataset.Place(),
               .message = "there is no such table"});
}

Result<Database> DatabaseOf(const Request& request) {
  const Surroundings& around = request.surroundings;
  const bool is_pool = request.activity["sqlPool"].exists();
  const Node reference =
      HAUL_TRY(request.activity[is_pool ? "sqlPool" : "linkedServiceName"].Resolved(around.scope));
  const LinkedService service = HAUL_TRY(
      is_pool ? FollowSqlPool(around.factory, reference, around.scope)
              : FollowLinkedService(around.factory, reference, around.scope, around.secrets));
  return BindDatabase(service, around.connectors.databases, around);
}

}  // namespace haul
