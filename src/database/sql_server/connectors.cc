#include <fmt/format.h>

#include "database/sql_server/connection.h"
#include "database/sql_server/dialect.h"
#include "database/sql_server/drivers.h"

namespace haul {
namespace sql_server {
namespace {

std::string CaveatOf(const Service& service, const Driver& driver, Engine engine) {
  std::string untried = engine == Engine::kSqlPool ? "a Synapse pool" : "SQL Server itself";
  if (service.is_windows_login) untried += " or a Windows login";
  if (service.identity) untried += ", an Entra sign-in";
  if (!driver.is_freetds) untried += " or Microsoft's driver";
  return fmt::format("haul is tested with FreeTDS on Babelfish, and has never met {}.", untried);
}

/// FreeTDS says no more of a certificate than that it could not connect.
void ExplainRefusal(Error& error, const Service& service) {
  if (error.code != "SqlFailedToConnect" || !error.remedy.empty()) return;
  error.remedy = "Check the address, and that a firewall lets this machine through.";
  if (!service.checks_certificate()) return;
  error.remedy +=
      " The server's certificate must be for its name, or for hostNameInCertificate, and signed by "
      "an authority of the system's or in $SSL_CERT_FILE. trustServerCertificate skips that check.";
}

Result<Database> Open(Engine engine, bool is_in_azure, const DatabaseRequest& request) {
  const Service service = HAUL_TRY(Service::From(request, is_in_azure));
  const Driver driver = HAUL_TRY(Within(request.properties.where(), Driver::For(service)));
  const Dialect* dialect = engine == Engine::kSqlPool ? &SqlPoolDialect() : &SqlServerDialect();
  Database database{.place = fmt::format("{}/{}", service.Address(), service.database),
                    .dialect = dialect};
  if (request.access.scope.is_rehearsal)
    database.warnings.push_back(CaveatOf(service, driver, engine));
  database.connect = [service, driver, dialect, secrets = &request.access.secrets,
                      channel =
                          Channel(request.access.bindings.is_live, request.access.cancellation)](
                         const Cancellation& cancellation) -> Result<std::unique_ptr<Connection>> {
    odbc::Login login = HAUL_TRY(driver.LoginTo(service));
    if (service.identity) {
      login.access_token =
          HAUL_TRY(TokenFor(*service.identity, service.Resource(), channel, *secrets)).text;
    }
    Result<std::unique_ptr<Connection>> connection =
        Connect(login, HAUL_TRY(driver.Bulk()), *dialect, cancellation);
    if (!connection) ExplainRefusal(connection.error(), service);
    return connection;
  };
  return database;
}

DatabaseConnector ConnectorFor(std::string_view type, std::vector<std::string> datasets,
                               std::vector<std::string> ends) {
  const Engine engine = type == "AzureSqlDW" ? Engine::kSqlPool : Engine::kSqlServer;
  return {.service_type = type,
          .engine = engine,
          .dataset_types = std::move(datasets),
          .end_types = std::move(ends),
          .service = Service::Keys(),
          .open = std::bind_front(Open, engine, type.starts_with("Azure"))};
}

}  // namespace
}  // namespace sql_server

std::vector<DatabaseConnector> SqlServerConnectors() {
  using sql_server::ConnectorFor;
  return {ConnectorFor("SqlServer", {"SqlServerTable"}, {"SqlServer", "Sql"}),
          ConnectorFor("AzureSqlDatabase", {"AzureSqlTable"}, {"AzureSql", "Sql"}),
          ConnectorFor("AzureSqlMI", {"AzureSqlMITable"}, {"SqlMI"}),
          ConnectorFor("AzureSqlDW", {"AzureSqlDWTable", "SqlPoolTable"}, {"SqlDW", "SqlPool"}),
          ConnectorFor("AmazonRdsForSqlServer", {"AmazonRdsForSqlServerTable"},
                       {"AmazonRdsForSqlServer"})};
}

}  // namespace haul
