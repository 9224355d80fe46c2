#include "database/odbc/vendors.h"

#include <fmt/format.h>

#include "base/text.h"

namespace haul::odbc {
namespace {

Result<> RequireBasicLogin(SettingReader& reader) {
  const std::string type = HAUL_TRY(reader.Take("authenticationType", {"authenticationtype"}));
  if (type.empty() || EqualsIgnoringCase(type, "Basic")) return {};
  return reader.NodeOf("authenticationType")
      .Unsupported(fmt::format("haul signs in to this database only by Basic, not {}", Quote(type)),
                   "Bind it to an Odbc service, whose connection string can say anything.");
}

Result<Settings> BasicLogin(SettingReader& reader, std::string_view user_property = "username") {
  HAUL_TRY(RequireBasicLogin(reader));
  std::string user = HAUL_TRY(reader.Take(user_property, {"uid", "userid", "user", "username"}));
  return Settings{{"UID", std::move(user)}};
}

Result<Settings> ForOracle(SettingReader& reader) {
  Settings settings = HAUL_TRY(BasicLogin(reader));
  std::string address = HAUL_TRY(reader.Take("server", {"host"}));
  const std::string port = HAUL_TRY(reader.Take("", {"port"}));
  const std::string service = HAUL_TRY(reader.Take("", {"servicename"}));
  const std::string sid = HAUL_TRY(reader.Take("", {"sid"}));
  if (!sid.empty()) {
    address = fmt::format(
        "(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST={})(PORT={}))(CONNECT_DATA=(SID={})))", address,
        port.empty() ? "1521" : port, sid);
  } else if (!service.empty()) {
    address = fmt::format("{}:{}/{}", address, port.empty() ? "1521" : port, service);
  }
  settings.emplace_back("DBQ", address);
  reader.Ignore({"arraysize", "enablebulkload"});
  HAUL_TRY(reader.RefuseRest());
  return settings;
}

Result<Settings> ForDb2(SettingReader& reader) {
  Settings settings = HAUL_TRY(BasicLogin(reader));
  const std::string server = HAUL_TRY(reader.Take("server", {"server"}));
  const std::size_t colon = server.find(':');
  settings.emplace_back("Protocol", "TCPIP");
  settings.emplace_back("Hostname", server.substr(0, colon));
  settings.emplace_back("Port", colon == std::string::npos ? "50000" : server.substr(colon + 1));
  settings.emplace_back("Database", HAUL_TRY(reader.Take("database", {"database"})));
  if (!HAUL_TRY(reader.Take("certificateCommonName", {"certificatecommonname"})).empty()) {
    settings.append_range(Settings{{"Security", "SSL"}, {"SSLClientHostnameValidation", "Basic"}});
  }
  reader.Ignore({"packagecollection"});
  HAUL_TRY(reader.RefuseRest());
  return settings;
}

Result<Settings> ForSnowflake(SettingReader& reader) {
  Settings settings = HAUL_TRY(BasicLogin(reader, "user"));
  std::string host = HAUL_TRY(reader.Take("host", {"host"}));
  const std::string account = HAUL_TRY(reader.Take("accountIdentifier", {}));
  if (host.empty() && !account.empty()) host = account + ".snowflakecomputing.com";
  settings.emplace_back("Server", host);
  settings.emplace_back("Database", HAUL_TRY(reader.Take("database", {"db"})));
  for (const char* key : {"schema", "warehouse", "role"}) {
    settings.emplace_back(key, HAUL_TRY(reader.Take(key, {key})));
  }
  HAUL_TRY(reader.RefuseRest());
  return settings;
}

// The connection strings of these two are their drivers' own.

Result<Settings> ForTeradata(SettingReader& reader) {
  Settings settings = HAUL_TRY(BasicLogin(reader));
  settings.emplace_back("DBCName", HAUL_TRY(reader.Take("server", {"dbcname"})));
  for (const auto& [key, property] : {std::pair("SSLMode", "sslMode"),
                                      {"TdmstPortNumber", "portNumber"},
                                      {"HTTPS_PORT", "httpsPortNumber"},
                                      {"UseDataEncryption", "useDataEncryption"}}) {
    settings.emplace_back(key, HAUL_TRY(reader.Take(property, {})));
  }
  // By default the session is in ASCII.
  const std::string characters = HAUL_TRY(reader.Take("characterSet", {"characterset"}));
  settings.emplace_back("CharacterSet", characters.empty() ? "UTF8" : characters);
  settings.append_range(reader.Rest());
  return settings;
}

Result<Settings> ForHana(SettingReader& reader) {
  Settings settings = HAUL_TRY(BasicLogin(reader));
  settings.emplace_back("ServerNode", HAUL_TRY(reader.Take("server", {"servernode"})));
  settings.append_range(reader.Rest());
  return settings;
}

Properties ServiceWith(std::vector<std::string_view> more) {
  return Properties{.used = {"connectionString", "authenticationType", "password"},
                    .cosmetic = {"encryptedCredential"}} +
         Properties{.used = std::move(more)};
}

Vendor Oracle(std::string_view type) {
  return {.connector = {.service_type = type,
                        .dataset_types = {fmt::format("{}Table", type)},
                        .end_types = {std::string(type)},
                        .service = ServiceWith({"server", "username"}) +
                                   Properties{.cosmetic = {"fetchSize", "initialLobFetchSize",
                                                           "statementCacheSize", "enableBulkLoad"}},
                        .source_settings = {.unsupported = {"convertDecimalToInteger"}}},
          .driver = "Oracle's Instant Client ODBC driver",
          .driver_words = {"oracle"},
          .translate = ForOracle};
}

/// ADF moves Snowflake's rows by COPY INTO, through files. Its options would change the result.
Result<> RefuseCopyOptions(const Node& end) {
  const Properties plain{.cosmetic = {"type", "storageIntegration"},
                         .unsupported = {"additionalCopyOptions", "additionalFormatOptions"}};
  HAUL_TRY(end["exportSettings"].Check(plain));
  return end["importSettings"].Check(plain);
}

Vendor Snowflake(std::string_view type) {
  return {.connector = {.service_type = type,
                        .dataset_types = {fmt::format("{}Table", type)},
                        .end_types = {std::string(type)},
                        .service = ServiceWith({"accountIdentifier", "host", "user", "database",
                                                "schema", "warehouse", "role"}),
                        .source_settings = {.used = {"exportSettings"}},
                        .sink_settings = {.used = {"importSettings"}},
                        .check_end = RefuseCopyOptions},
          .driver = "Snowflake's ODBC driver",
          .driver_words = {"snowflake"},
          .translate = ForSnowflake};
}

}  // namespace

std::vector<Vendor> Vendors() {
  return {Oracle("Oracle"),
          Oracle("AmazonRdsForOracle"),
          Snowflake("Snowflake"),
          Snowflake("SnowflakeV2"),
          {.connector = {.service_type = "Db2",
                         .dataset_types = {"Db2Table", "RelationalTable"},
                         .end_types = {"Db2", "Relational"},
                         .service = ServiceWith({"server", "database", "username",
                                                 "certificateCommonName"}) +
                                    Properties{.cosmetic = {"packageCollection"}}},
           .driver = "IBM's Db2 ODBC driver",
           .driver_words = {"db2"},
           .translate = ForDb2},
          {.connector = {.service_type = "Teradata",
                         .dataset_types = {"TeradataTable", "RelationalTable"},
                         .end_types = {"Teradata", "Relational"},
                         .service =
                             ServiceWith({"server", "username", "sslMode", "portNumber",
                                          "httpsPortNumber", "useDataEncryption", "characterSet"}) +
                             Properties{.cosmetic = {"maxRespSize"}}},
           .driver = "Teradata's ODBC driver",
           .driver_words = {"teradata"},
           .translate = ForTeradata},
          {.connector = {.service_type = "SapHana",
                         .dataset_types = {"SapHanaTable", "RelationalTable"},
                         .end_types = {"SapHana", "Relational"},
                         .service = ServiceWith({"server", "userName"}),
                         .source_settings = {.cosmetic = {"packetSize"}}},
           .driver = "SAP's HDBODBC driver",
           .driver_words = {"hdb", "hana"},
           .translate = ForHana}};
}

}  // namespace haul::odbc
