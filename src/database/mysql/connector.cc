#include "database/connector.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "database/connection_string.h"
#include "database/mysql/connection.h"
#include "database/mysql/dialect.h"
#include "net/gate.h"

namespace haul {
namespace {

/// Of a connection string, in lower case and without spaces.
constexpr auto kKnownKeys = std::to_array<std::string_view>(
    {"server", "host", "datasource", "port", "database", "initialcatalog", "uid", "user", "userid",
     "username", "password", "pwd", "connectiontimeout", "connecttimeout", "sslmode", "sslca",
     "sslcert", "sslkey", "convertzerodatetime", "treattinyasboolean", "guidformat",
     // Without effect.
     "usesystemtruststore", "allowzerodatetime", "pooling", "minimumpoolsize", "maximumpoolsize",
     "charset", "characterset", "persistsecurityinfo", "defaultcommandtimeout", "keepalive",
     "allowuservariables", "allowpublickeyretrieval"});

/// The settings of a service in either form.
class Settings {
 public:
  Settings(const DatabaseRequest& request, const ConnectionString& text)
      : request_(request), text_(text) {}

  [[nodiscard]] Result<> CheckKeys() const {
    for (const auto& [key, value] : text_.pairs()) {
      std::string folded = ToLower(key);
      std::erase(folded, ' ');
      if (!std::ranges::contains(kKnownKeys, folded)) {
        return request_.properties["connectionString"].Unsupported(
            fmt::format("haul does not know its key {}", Quote(key)));
      }
    }
    return {};
  }

  [[nodiscard]] Result<std::string> Text(std::string_view key,
                                         std::string_view synonym = {}) const {
    return SettingOf(request_, text_, key, {key, synonym});
  }

  /// For Node's ways to read numbers, Booleans and choices, and for its errors.
  [[nodiscard]] Result<Node> Value(std::string_view key, std::string_view synonym = {}) const {
    const std::string text = HAUL_TRY(Text(key, synonym));
    return Node(text.empty() ? Json() : Json(text), request_.properties[key].where());
  }

 private:
  const DatabaseRequest& request_;
  const ConnectionString& text_;
};

Result<MySqlTls> TlsOf(const Node& mode) {
  // ADF's numbers, its names, and those of MySQL's own clients.
  constexpr std::size_t kModes = 5;
  if (!mode.IsSet()) return MySqlTls::kPreferred;
  const std::size_t choice = HAUL_TRY(
      mode.Choice({"0", "1", "2", "3", "4", "Disabled", "Preferred", "Required", "VERIFY_CA",
                   "VERIFY_IDENTITY", "None", "Prefered", "Require", "VerifyCA", "VerifyFull"}));
  return static_cast<MySqlTls>(choice % kModes);
}

/// The library would read other marks as a list of hosts, or as more settings.
bool IsHost(std::string_view text) {
  return std::ranges::all_of(text, [](char c) {
    return IsLetter(c) || IsDigit(c) || std::string_view(".-_:[]").contains(c);
  });
}

Result<MySqlLogin> LoginOf(const DatabaseRequest& request, const ConnectionString& text) {
  const Settings settings(request, text);
  MySqlLogin login;
  login.host =
      ToLower(HAUL_TRY(SettingOf(request, text, "server", {"server", "host", "datasource"})));
  login.user =
      HAUL_TRY(SettingOf(request, text, "username", {"uid", "user", "userid", "username"}));
  login.database = HAUL_TRY(settings.Text("database", "initialcatalog"));
  login.port = static_cast<unsigned>(
      HAUL_TRY(HAUL_TRY(settings.Value("port")).IntegerOr(login.port, 1, UINT16_MAX)));
  const Node timeout = HAUL_TRY(settings.Value("connectionTimeout", "connecttimeout"));
  login.timeout =
      std::chrono::seconds(HAUL_TRY(timeout.IntegerOr(login.timeout.count(), 0, 86'400)));
  login.tls = HAUL_TRY(TlsOf(HAUL_TRY(settings.Value("sslMode"))));
  login.authorities = HAUL_TRY(settings.Text("sslCa"));
  login.certificate = HAUL_TRY(settings.Text("sslCert"));
  login.key = HAUL_TRY(settings.Text("sslKey"));
  return login;
}

/// ADF's first driver, which a connection string selects, has neither Booleans nor GUIDs.
Result<MySqlReading> ReadingOf(const Settings& settings, bool is_legacy) {
  using Tiny = MySqlReading::Tiny;
  using Guids = MySqlReading::Guids;
  MySqlReading reading{.has_legacy_bits = is_legacy};
  reading.converts_zero_dates =
      HAUL_TRY(HAUL_TRY(settings.Value("convertZeroDateTime")).BooleanOr(false));

  const Node tiny = HAUL_TRY(settings.Value("treatTinyAsBoolean"));
  if (HAUL_TRY(tiny.BooleanOr(!is_legacy))) {
    reading.tiny = tiny.IsSet() ? Tiny::kLaxBoolean : Tiny::kStrictBoolean;
  }

  const Node guids = HAUL_TRY(settings.Value("guidFormat"));
  const std::size_t format =
      HAUL_TRY(guids.Choice({"Default", "None", "Char36", "Char32", "Binary16"}));
  const Guids usual = is_legacy ? Guids::kNone : Guids::kChar36;
  reading.guids = format == 0 ? usual : static_cast<Guids>(format - 1);
  return reading;
}

Result<Database> Open(const DatabaseRequest& request) {
  const Node& properties = request.properties;
  const std::optional<ConnectionString> text = HAUL_TRY(ConnectionString::Of(request));
  if (!text) return Database{.place = request.service.name, .dialect = &MySqlDialect()};
  const Settings settings(request, *text);
  HAUL_TRY(settings.CheckKeys());

  MySqlLogin login = HAUL_TRY(LoginOf(request, *text));
  if (login.host.empty() ? !properties["server"].IsSet() : !IsHost(login.host)) {
    return properties["server"].Invalid("it must be the name or address of one host");
  }
  if (!login.host.empty()) HAUL_TRY(CheckGate(login.host, request.access.bindings.is_live));
  login.password = HAUL_TRY(PasswordOf(request, *text)).value_or("");

  const bool is_legacy =
      !text->pairs().empty() && HAUL_TRY(properties["driverVersion"].Choice({"v1", "v2"})) == 0;
  const MySqlReading reading = HAUL_TRY(ReadingOf(settings, is_legacy));
  std::string place = fmt::format("mysql://{}:{}/{}", login.host, login.port, login.database);
  std::erase_if(login.host, [](char c) { return c == '[' || c == ']'; });
  return Database{.place = std::move(place),
                  .dialect = &MySqlDialect(),
                  .connect = [login, reading](const Cancellation& cancellation)
                      -> Result<std::unique_ptr<Connection>> {
                    HAUL_TRY(cancellation.Check());
                    // The library would take this machine for a host without a name.
                    if (login.host.empty())
                      return Fail(SqlError("08001", "the server's name is empty"));
                    return ConnectToMySql(login, reading);
                  }};
}

DatabaseConnector ConnectorFor(std::string_view type) {
  return {
      .service_type = type,
      .engine = Engine::kMySql,
      .dataset_types = {fmt::format("{}Table", type), "RelationalTable"},
      .end_types = {std::string(type), "Relational"},
      .service = {.used = {"connectionString", "server", "port", "database", "username", "password",
                           "driverVersion", "connectionTimeout", "sslMode", "sslCa", "sslCert",
                           "sslKey", "convertZeroDateTime", "treatTinyAsBoolean", "guidFormat"},
                  .cosmetic = {"useSystemTrustStore", "allowZeroDateTime", "encryptedCredential"}},
      .open = Open};
}

}  // namespace

std::vector<DatabaseConnector> MySqlConnectors() {
  return {ConnectorFor("MySql"), ConnectorFor("AzureMySql")};
}

}  // namespace haul
