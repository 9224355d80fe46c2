#include "database/sql_server/service.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <regex>

#include "base/text.h"
#include "database/odbc/settings.h"
#include "database/sql_server/drivers.h"
#include "net/gate.h"
#include "net/sign_in.h"

namespace haul::sql_server {
namespace {

using odbc::SettingReader;

/// As a Node, which can read it and say what is wrong with it.
Result<Node> TakeNode(SettingReader& reader, std::string_view property, SettingReader::Keys keys) {
  const std::string text = HAUL_TRY(reader.Take(property, keys));
  return Node(text.empty() ? Json() : Json(text), reader.NodeOf(property).where());
}

Result<bool> TakeFlag(SettingReader& reader, std::string_view property, SettingReader::Keys keys) {
  return HAUL_TRY(HAUL_TRY(TakeNode(reader, property, keys))
                      .Choice({"false", "no", "true", "yes", "sspi"})) >= 2;
}

Result<> ReadAddress(const std::string& text, const Node& node, Service& service) {
  static const std::regex kAddress(
      R"((?:tcp:)?\s*([\w.-]+|\[[\w:]+\]|\(local\))(?:\\([\w$#]+))?(?:\s*,\s*(\d{1,5}))?)");
  const std::string lower = ToLower(Trim(text));
  std::smatch parts;
  if (lower.size() > 512 || !std::regex_match(lower, parts, kAddress)) {
    return node.Invalid(fmt::format("{} is not the address of a server", Quote(text)),
                        "Write host, host,port or host\\instance.");
  }
  service.host = parts[1] == "." || parts[1] == "(local)" ? "localhost" : parts.str(1);
  service.instance = parts[2];
  service.port = parts[3];
  return {};
}

Result<> ReadEncryption(SettingReader& reader, bool is_in_azure, Service& service) {
  const Node encrypt = HAUL_TRY(TakeNode(reader, "encrypt", {"encrypt"}));
  const std::size_t choice =
      HAUL_TRY(encrypt.Choice({"optional", "false", "no", "mandatory", "true", "yes", "strict"}));
  // A connection string is from the time when it was optional by default. Azure always asked for
  // it.
  const bool is_old = reader.request().properties["connectionString"].exists();
  if (encrypt.exists() || (is_old && (!is_in_azure || IsLoopback(service.host)))) {
    service.encryption = static_cast<Encryption>(choice / 3);
  }
  service.trusts_certificate =
      HAUL_TRY(TakeFlag(reader, "trustServerCertificate", {"trustservercertificate"}));
  service.host_in_certificate =
      HAUL_TRY(reader.Take("hostNameInCertificate", {"hostnameincertificate"}));
  return {};
}

Result<> ReadOptions(SettingReader& reader, Service& service) {
  service.database = HAUL_TRY(reader.Take("database", {"database", "initialcatalog"}));
  service.language = HAUL_TRY(reader.Take("", {"language", "currentlanguage"}));
  const Node intent = HAUL_TRY(TakeNode(reader, "applicationIntent", {"applicationintent"}));
  service.is_read_only = HAUL_TRY(intent.Choice({"ReadWrite", "ReadOnly"})) == 1;
  const Node timeout = HAUL_TRY(
      TakeNode(reader, "connectTimeout", {"connecttimeout", "connectiontimeout", "timeout"}));
  service.timeout =
      std::chrono::seconds(HAUL_TRY(timeout.IntegerOr(service.timeout.count(), 0, 65'535)));
  reader.Ignore({"applicationname", "app", "workstationid", "wsid", "persistsecurityinfo",
                 "pooling", "minpoolsize", "maxpoolsize", "loadbalancetimeout",
                 "connectionlifetime", "connectretrycount", "connectretryinterval",
                 "commandtimeout", "failoverpartner", "multipleactiveresultsets",
                 "multisubnetfailover", "packetsize"});
  return {};
}

/// Reads all but the secrets, and says whether the login is Entra's.
Result<bool> ReadUser(SettingReader& reader, bool is_in_azure, Service& service) {
  const Node& properties = reader.request().properties;
  service.user = HAUL_TRY(reader.Take("userName", {"userid", "uid", "user"}));
  reader.Ignore({"password", "pwd"});
  const bool is_integrated = HAUL_TRY(
      TakeFlag(reader, "integratedSecurity", {"integratedsecurity", "trusted_connection"}));
  const Node type = properties["authenticationType"];
  const std::size_t choice =
      HAUL_TRY(type.Choice({"SQL", "Windows", "ServicePrincipal", "SystemAssignedManagedIdentity",
                            "UserAssignedManagedIdentity"}));
  service.is_windows_login = choice == 1 || (is_integrated && !type.IsSet());
  if (type.IsSet()) return choice >= 2;
  if (properties["servicePrincipalId"].IsSet() || properties["credential"].IsSet()) return true;
  return is_in_azure && !service.host.empty() && service.user.empty() &&
         !properties["userName"].exists() && !properties["encryptedCredential"].IsSet();
}

/// `user@domain` becomes `domain\user`, by which FreeTDS knows to use NTLM.
std::string AsDomainUser(const std::string& user) {
  const std::size_t at = user.find('@');
  if (user.contains('\\')) return user;
  return at == std::string::npos ? ".\\" + user : user.substr(at + 1) + '\\' + user.substr(0, at);
}

}  // namespace

Result<Service> Service::From(const DatabaseRequest& request, bool is_in_azure) {
  const Node& properties = request.properties;
  const std::optional<ConnectionString> text = HAUL_TRY(ConnectionString::Of(request));
  SettingReader reader(request, text.value_or(ConnectionString()));
  Service service;
  const std::string address = HAUL_TRY(
      reader.Take("server", {"server", "datasource", "address", "addr", "networkaddress"}));
  const Node server = reader.NodeOf("server");
  if (!address.empty()) {
    HAUL_TRY(ReadAddress(address, server, service));
  } else if (!request.access.scope.is_rehearsal || (text && !server.is_unknown())) {
    return LacksCredential(text && !text->pairs().empty() ? "server" : "connectionString",
                           properties, request.service);
  }
  HAUL_TRY(ReadEncryption(reader, is_in_azure, service));
  HAUL_TRY(ReadOptions(reader, service));
  const bool is_entra = HAUL_TRY(ReadUser(reader, is_in_azure, service));
  HAUL_TRY(reader.RefuseRest());
  if (is_entra) HAUL_TRY(Within(properties.where(), CheckEntraDriver()));
  if (!service.host.empty()) {
    HAUL_TRY(Within(server.where(), CheckGate(service.host, request.access.bindings.is_live)));
  }
  if (is_entra) {
    HAUL_TRY(CheckPrincipalHasSecret(properties, request.service));
    service.identity = HAUL_TRY(ReadIdentity(properties, service.Resource(), request.access));
    return service;
  }
  if (service.user.empty() && !service.host.empty() && !properties["userName"].IsSet()) {
    return LacksCredential("userName", properties, request.service);
  }
  if (service.is_windows_login) service.user = AsDomainUser(service.user);
  if (text) service.password = HAUL_TRY(reader.TakePassword());
  return service;
}

Properties Service::Keys() {
  return IdentityProperties() +
         Properties{
             .used = {"connectionString", "server", "database", "authenticationType", "userName",
                      "password", "integratedSecurity", "encrypt", "trustServerCertificate",
                      "hostNameInCertificate", "applicationIntent", "connectTimeout"},
             .cosmetic = {"encryptedCredential", "commandTimeout", "connectRetryCount",
                          "connectRetryInterval", "failoverPartner", "loadBalanceTimeout",
                          "maxPoolSize", "minPoolSize", "multipleActiveResultSets",
                          "multiSubnetFailover", "packetSize", "pooling"},
             .unsupported = {"alwaysEncryptedSettings"}};
}

std::string Service::Address() const {
  if (port.empty() && !instance.empty()) return host + '\\' + instance;
  return host + ',' + (port.empty() ? "1433" : port);
}

std::string Service::Resource() const {
  if (host.ends_with(".cn")) return "https://database.chinacloudapi.cn";
  if (host.ends_with(".usgovcloudapi.net")) return "https://database.usgovcloudapi.net";
  return "https://database.windows.net";
}

}  // namespace haul::sql_server
