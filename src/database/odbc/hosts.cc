#include "database/odbc/hosts.h"

#include <array>
#include <regex>

#include "base/text.h"
#include "net/gate.h"

namespace haul::odbc {
namespace {

constexpr auto kHostKeys = std::to_array<std::string_view>(
    {"server", "host", "hostname", "address", "addr", "networkaddress", "datasource", "dbq",
     "dbcname", "servernode", "system", "failover_partner", "alternateservers", "proxy",
     "proxyhost", "url"});

/// Each stands for settings that are kept elsewhere, or holds more of them.
constexpr auto kIndirectKeys =
    std::to_array<std::string_view>({"dsn", "filedsn", "servername", "pqopt", "tnsnamesfile"});

/// Without a protocol, port, instance or service. All of it, if it may be more than one host.
std::string HostIn(const std::string& address) {
  static const std::regex kAddress(
      R"((?:tcp:|//)?([\w.-]+|\[[\w:]+\])(?:\\\w+)?(?:[,:]\d+)?(?:/[\w.]+)?)");
  const std::string lower = ToLower(address);
  std::smatch parts;
  return lower.size() < 512 && std::regex_match(lower, parts, kAddress) ? parts.str(1) : lower;
}

}  // namespace

std::string PlaceOf(const Settings& settings) {
  std::string place;
  for (const auto& [key, value] : settings) {
    constexpr auto kOthers =
        std::to_array<std::string_view>({"dsn", "servername", "port", "database"});
    if (!IsAmong(key, kHostKeys) && !IsAmong(key, kOthers)) continue;
    // A URL may hold a login.
    place += (place.empty() ? "" : ";") + key + '=' + value.substr(value.rfind('@') + 1);
  }
  return place;
}

Result<> CheckHosts(const Settings& settings, bool is_live) {
  if (is_live) return {};
  bool names_host = false;
  bool is_indirect = false;
  for (const auto& [key, value] : settings) {
    is_indirect = is_indirect || IsAmong(key, kIndirectKeys);
    if (!IsAmong(key, kHostKeys)) continue;
    names_host = true;
    HAUL_TRY(CheckGate(HostIn(value), is_live));
  }
  if (names_host && !is_indirect) return {};
  return Fail({.fault = Fault::kNeedsCredential,
               .code = "LiveNotAllowed",
               .message = "haul cannot tell which host this connection string leads to",
               .remedy = "Pass --live to reach it, or stand something in for it with bindings."});
}

}  // namespace haul::odbc
