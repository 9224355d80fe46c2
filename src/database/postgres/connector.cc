#include "database/connector.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>

#include "base/environment.h"
#include "base/text.h"
#include "database/connection_string.h"
#include "database/postgres/connection.h"
#include "database/postgres/script.h"
#include "net/gate.h"
#include "net/sign_in.h"

namespace haul {
namespace {

using Options = std::vector<std::pair<std::string, std::string>>;

constexpr const char* kEntraResource = "https://ossrdbms-aad.database.windows.net";

/// In the order of `sslMode`'s numbers.
constexpr std::array kSslModes = {"disable", "allow",     "prefer",
                                  "require", "verify-ca", "verify-full"};

Result<std::string> SslModeOf(const DatabaseRequest& request, const ConnectionString& text) {
  std::string mode = ToLower(HAUL_TRY(SettingOf(request, text, "sslMode", {"sslmode"})));
  if (const std::string method = text.Find({"encryptionmethod", "em"}).value_or(""); mode.empty()) {
    const bool validates = text.Find({"validateservercertificate", "vsc"}) == "1";
    if (method == "1") return validates ? "verify-full" : "require";
    return method == "0" ? "disable" : "prefer";
  }
  if (mode.starts_with("verify") && !mode.contains('-')) mode.insert(6, "-");
  for (std::size_t i = 0; i < kSslModes.size(); ++i) {
    if (mode == std::to_string(i) || mode == kSslModes.at(i)) return kSslModes.at(i);
  }
  return request.properties["sslMode"].Invalid("it must be a number from 0 to 5");
}

struct Login {
  Options options;
  Options settings;                            ///< Of the session.
  std::function<Result<std::string>()> token;  ///< In place of a password.
};

Result<std::unique_ptr<Connection>> Connect(Login login, const Cancellation& /*cancellation*/) {
  if (login.token) login.options.emplace_back("password", HAUL_TRY(login.token()));
  std::unique_ptr<PgClient> client = HAUL_TRY(PgClient::Connect(login.options));
  for (const auto& [name, value] : login.settings) {
    if (value.empty()) continue;
    HAUL_TRY(client->Execute({.sql = "SELECT pg_catalog.set_config($1, $2, false)",
                              .parameters = {{.value = name}, {.value = value}}}));
  }
  return NewPgConnection(std::move(client));
}

Result<> ReadCredentials(const DatabaseRequest& request, const ConnectionString& text,
                         Login& login) {
  const Node& properties = request.properties;
  const Access& access = request.access;
  login.options.emplace_back("user", HAUL_TRY(SettingOf(request, text, "username",
                                                        {"uid", "username", "userid", "user"})));
  if (HAUL_TRY(properties["authenticationType"].Choice({"Basic", "ServicePrincipal",
                                                        "SystemAssignedManagedIdentity",
                                                        "UserAssignedManagedIdentity"})) == 0) {
    login.options.emplace_back("password", HAUL_TRY(PasswordOf(request, text)).value_or(""));
    return {};
  }
  HAUL_TRY(CheckPrincipalHasSecret(properties, request.service));
  const Identity identity = HAUL_TRY(ReadIdentity(properties, kEntraResource, access));
  login.token = [identity, channel = Channel(access.bindings.is_live, access.cancellation),
                 &secrets = access.secrets]() -> Result<std::string> {
    return HAUL_TRY(TokenFor(identity, kEntraResource, channel, secrets)).text;
  };
  return {};
}

Result<> ReadTls(const DatabaseRequest& request, const ConnectionString& text, Options& options) {
  const std::string mode = HAUL_TRY(SslModeOf(request, text));
  options.emplace_back("sslmode", mode);
  if (mode == "verify-full" && Environment("PGSSLROOTCERT").empty())
    options.emplace_back("sslrootcert", "system");
  options.emplace_back("sslcert",
                       HAUL_TRY(SettingOf(request, text, "sslCertificate", {"sslcertificate"})));
  options.emplace_back("sslkey", HAUL_TRY(SettingOf(request, text, "sslKey", {"sslkey"})));
  options.emplace_back(
      "sslpassword",
      HAUL_TRY(FetchSecret(request.properties["sslPassword"], request.access)).value_or(""));
  return {};
}

Result<Database> Open(const DatabaseRequest& request) {
  const std::optional<ConnectionString> given = HAUL_TRY(ConnectionString::Of(request));
  const ConnectionString text = given.value_or(ConnectionString());
  const auto setting = [&](std::string_view key, std::initializer_list<std::string_view> synonyms) {
    return SettingOf(request, text, key, synonyms);
  };
  std::string host = HAUL_TRY(setting("server", {"host", "server"}));
  std::string port = HAUL_TRY(setting("port", {"port"}));
  if (const std::size_t colon = host.find(':');
      colon != std::string::npos && colon == host.rfind(':')) {
    port = host.substr(colon + 1);
    host.resize(colon);
  }
  if (port.empty()) port = "5432";
  const Node server = request.properties["server"];
  if (host.empty() && given && (!server.exists() || !request.access.scope.is_rehearsal)) {
    return server.Invalid("the linked service must name a server");
  }
  const bool is_socket = host.starts_with('/') && !host.contains(',');
  if (!is_socket && !host.empty()) {
    HAUL_TRY(Within(request.properties.where(),
                    CheckGate(ToLower(host), request.access.bindings.is_live)));
  }
  const std::string database = HAUL_TRY(setting("database", {"database", "db"}));
  const std::string timeout = HAUL_TRY(setting("connectionTimeout", {"timeout", "logintimeout"}));
  const std::string schema = HAUL_TRY(setting("schema", {}));
  Login login{
      .options = {{"host", host},
                  {"port", port},
                  {"dbname", database},
                  {"connect_timeout", timeout.empty() ? "15" : timeout},
                  {"client_encoding", "UTF8"},
                  {"gssencmode", "disable"},
                  {"application_name", "haul"}},
      .settings = {{"standard_conforming_strings", "on"},
                   {"search_path", schema.empty() ? "" : PostgresDialect().Quoted(schema)}}};
  login.settings.emplace_back("TimeZone", HAUL_TRY(setting("timezone", {"timezone"})));
  HAUL_TRY(ReadTls(request, text, login.options));
  HAUL_TRY(ReadCredentials(request, text, login));
  return Database{.place = fmt::format("postgresql://{}:{}/{}", host, port, database),
                  .dialect = &PostgresDialect(),
                  .connect = std::bind_front(Connect, std::move(login))};
}

}  // namespace

std::vector<DatabaseConnector> PostgresConnectors() {
  const Properties service =
      IdentityProperties() +
      Properties{
          .used = {"connectionString", "server", "port", "database", "username", "password",
                   "authenticationType", "sslMode", "schema", "connectionTimeout", "timezone",
                   "sslCertificate", "sslKey", "sslPassword"},
          .cosmetic = {"encryptedCredential", "pooling", "commandTimeout", "timeout",
                       "readBufferSize", "trustServerCertificate", "encoding", "logParameters"}};
  std::vector<DatabaseConnector> connectors;
  for (const char* type : {"AzurePostgreSql", "PostgreSql", "PostgreSqlV2"}) {
    connectors.push_back({.service_type = type,
                          .engine = Engine::kPostgres,
                          .dataset_types = {fmt::format("{}Table", type), "RelationalTable"},
                          .end_types = {type, "Relational"},
                          .service = service,
                          .open = Open});
  }
  return connectors;
}

}  // namespace haul
