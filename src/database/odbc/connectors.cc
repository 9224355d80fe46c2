#include <fmt/format.h>

#include <ranges>

#include "base/text.h"
#include "database/odbc/connection.h"
#include "database/odbc/drivers.h"
#include "database/odbc/hosts.h"
#include "database/odbc/servers.h"
#include "database/odbc/vendors.h"
#include "expr/content.h"
#include "net/sign_in.h"

namespace haul {
namespace odbc {
namespace {

/// `is_known` unless only a run will tell where it points.
Result<Database> DatabaseAt(const Settings& settings, bool is_known,
                            const DatabaseRequest& request) {
  if (is_known) {
    HAUL_TRY(
        Within(request.properties.where(), CheckHosts(settings, request.access.bindings.is_live)));
  }
  Login login;
  for (const auto& [key, value] : settings) login.Add(key, value);
  const std::string place = PlaceOf(settings);
  return Database{.place = place.empty() ? request.service.name : place,
                  .dialect = &CautiousDialect(),
                  .connect = std::bind_front(Connect, std::move(login))};
}

Result<Database> OpenOdbc(const DatabaseRequest& request) {
  const Node& properties = request.properties;
  if (!properties["connectionString"].IsSet()) {
    return LacksCredential("connectionString", properties, request.service);
  }
  const std::optional<ConnectionString> text = HAUL_TRY(ConnectionString::Of(request));
  Settings settings = text.value_or(ConnectionString()).pairs();
  const std::string secret_text =
      HAUL_TRY(FetchSecret(properties["credential"], request.access)).value_or("");
  const std::optional<ConnectionString> secret = ConnectionString::Parse(secret_text);
  if (!secret) return properties["credential"].Invalid("it is not a list of key=value");
  for (const auto& pair : secret->pairs()) request.access.secrets.Add(pair.second);
  settings.append_range(secret->pairs());
  if (HAUL_TRY(properties["authenticationType"].Choice({"Basic", "Anonymous"})) == 0 &&
      properties["userName"].IsSet()) {
    SettingReader reader(request, text.value_or(ConnectionString()));
    settings.emplace_back("UID", HAUL_TRY(reader.Take("userName", {})));
    settings.emplace_back("PWD", HAUL_TRY(reader.TakePassword()));
  }
  return DatabaseAt(settings, text.has_value(), request);
}

/// The first Snowflake connector has `jdbc:snowflake://host/?user=a&db=b` for a connection string.
ConnectionString WithoutJdbc(const ConnectionString& text, Secrets& secrets) {
  if (text.pairs().size() != 1) return text;
  const std::string url = text.pairs()[0].first + '=' + text.pairs()[0].second;
  std::string_view rest = url;
  if (!Consume(rest, "jdbc:snowflake://")) return text;
  Login pairs;
  pairs.Add("host", rest.substr(0, rest.find_first_of("/?")));
  for (const auto part : std::views::split(rest.substr(rest.find('?') + 1), '&')) {
    const std::string_view pair(part);
    if (pair.empty()) continue;
    const std::string_view key = pair.substr(0, pair.find('='));
    const std::string value = DecodePercents(pair.substr(std::min(pair.size(), key.size() + 1)));
    if (EqualsIgnoringCase(key, "password")) secrets.Add(value);
    pairs.Add(key, value);
  }
  return ConnectionString::Parse(pairs.connection_string).value_or(text);
}

Result<Database> OpenVendor(const Vendor& vendor, const DatabaseRequest& request) {
  const Node& properties = request.properties;
  const std::string caveat =
      fmt::format("haul's route to {} has never met a real server.", vendor.connector.service_type);
  const std::optional<InstalledDriver> driver = FindDriver(vendor.driver_words);
  if (!driver) {
    return Fail({.fault = Fault::kNeedsCredential,
                 .code = "DriverNotFound",
                 .where = properties.where(),
                 .message = fmt::format("it needs {}, which is not installed", vendor.driver),
                 .remedy = fmt::format("Register it in odbcinst.ini under a name with {} in it. {}",
                                       Quote(vendor.driver_words[0]), caveat)});
  }
  const std::optional<ConnectionString> text = HAUL_TRY(ConnectionString::Of(request));
  SettingReader reader(request,
                       WithoutJdbc(text.value_or(ConnectionString()), request.access.secrets));
  Settings settings = {{"Driver", driver->name}};
  settings.emplace_back("PWD", HAUL_TRY(reader.TakePassword()));
  settings.append_range(HAUL_TRY(vendor.translate(reader)));
  std::erase_if(settings, [](const auto& pair) { return pair.second.empty(); });
  const bool is_known =
      text && std::ranges::none_of(std::array{"server", "host", "accountIdentifier"},
                                   [&](const char* key) { return properties[key].is_unknown(); });
  Database database = HAUL_TRY(DatabaseAt(settings, is_known, request));
  if (request.access.scope.is_rehearsal) {
    database.warnings.push_back(fmt::format("It goes through {}. {}", vendor.driver, caveat));
  }
  return database;
}

}  // namespace
}  // namespace odbc

std::vector<DatabaseConnector> OdbcConnectors() {
  std::vector<DatabaseConnector> connectors = {
      {.service_type = "Odbc",
       .dataset_types = {"OdbcTable", "RelationalTable"},
       .end_types = {"Odbc", "Relational"},
       .service = {.used = {"connectionString", "authenticationType", "userName", "password",
                            "credential"},
                   .cosmetic = {"encryptedCredential"}},
       .open = odbc::OpenOdbc}};
  for (const odbc::Vendor& vendor : odbc::Vendors()) {
    connectors.emplace_back(vendor.connector).open = std::bind_front(odbc::OpenVendor, vendor);
  }
  return connectors;
}

}  // namespace haul
