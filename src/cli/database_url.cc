#include "cli/database_url.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/environment.h"
#include "base/text.h"
#include "expr/content.h"
#include "factory/node.h"

namespace haul {
namespace {

struct Scheme {
  std::string_view name;
  const char* type;
  const char* password_variable;  // That of the server's own client, if it has one.
};

constexpr auto kSchemes = std::to_array<Scheme>({
    {.name = "postgresql", .type = "AzurePostgreSql", .password_variable = "PGPASSWORD"},
    {.name = "postgres", .type = "AzurePostgreSql", .password_variable = "PGPASSWORD"},
    {.name = "mysql", .type = "AzureMySql", .password_variable = "MYSQL_PWD"},
    {.name = "sqlserver", .type = "SqlServer", .password_variable = "SQLCMDPASSWORD"},
    {.name = "odbc", .type = "Odbc", .password_variable = "HAUL_ODBC_PASSWORD"},
});

const Scheme* SchemeOf(std::string_view text) {
  const std::size_t end = text.find("://");
  const auto* const found =
      std::ranges::find(kSchemes, ToLower(text.substr(0, end)), &Scheme::name);
  return end == std::string_view::npos || found == kSchemes.end() ? nullptr : found;
}

/// What stands before the first `mark`, and what after.
std::pair<std::string_view, std::string_view> Split(std::string_view text, char mark) {
  const std::size_t at = std::min(text.find(mark), text.size());
  return {text.substr(0, at), text.substr(std::min(at + 1, text.size()))};
}

Json Secure(const std::string& text) { return {{"type", "SecureString"}, {"value", text}}; }

bool IsSecret(std::string_view key) {
  return std::ranges::any_of(std::array{"password", "pwd", "secret", "token", "principalkey"},
                             [&](const char* word) { return ToLower(key).contains(word); });
}

struct Parts {
  std::string user;
  std::string password;
  std::string host;
  std::string port;
  std::string_view path;  // Still encoded.
  std::vector<std::pair<std::string, std::string>> settings;
};

Result<Parts> PartsOf(std::string_view rest) {
  Parts parts;
  if (const std::size_t at = rest.rfind('@'); at != std::string_view::npos) {
    // Or part of a password could pass for a host, and be shown.
    if (rest.find_first_of("/?") < at) {
      return Node().Invalid("it is not clear where its host begins",
                            "In a password or name, write %40 for @, %2F for / and %3F for ?.");
    }
    const auto [user, password] = Split(rest.substr(0, at), ':');
    parts.user = DecodePercents(user);
    parts.password = DecodePercents(password);
    rest.remove_prefix(at + 1);
  }
  const auto [place, query] = Split(rest, '?');
  auto [host, path] = Split(place, '/');
  if (const std::size_t colon = host.rfind(':'); host.contains(':') && !host.ends_with(']')) {
    parts.port = host.substr(colon + 1);
    host = host.substr(0, colon);
    if (!std::ranges::all_of(parts.port, IsDigit)) return Node().Invalid("its port is no number");
  }
  parts.host = DecodePercents(host);
  parts.path = path;
  for (const auto setting : std::views::split(query, '&')) {
    const auto [key, value] = Split(std::string_view(setting), '=');
    parts.settings.emplace_back(DecodePercents(key), DecodePercents(value));
  }
  return parts;
}

/// The settings are the linked service's own properties.
Result<DatabaseUrl> OnServer(const std::string& type, const Parts& parts) {
  if (parts.host.empty()) return Node().Invalid("it names no host");
  const auto [database, table] = Split(parts.path, '/');
  Json properties = {{"server", parts.host}, {"database", DecodePercents(database)}};
  if (type == "SqlServer") {
    if (!parts.port.empty()) properties["server"] = parts.host + ',' + parts.port;
    properties["userName"] = parts.user;
  } else {
    if (!parts.port.empty()) properties["port"] = parts.port;
    properties["username"] = parts.user;
  }
  for (const auto& [key, value] : parts.settings) {
    properties[key] = IsSecret(key) ? Secure(value) : Json(value);
  }
  // By ADF's default, a char(36) that holds anything but GUIDs cannot be copied.
  if (type == "AzureMySql" && !Node(properties, "")["guidFormat"].exists()) {
    properties["guidFormat"] = "None";
  }
  return DatabaseUrl{.type = type, .properties = properties, .table = DecodePercents(table)};
}

/// The host is a data source's name, and the settings are those of a connection string.
Result<DatabaseUrl> ByOdbc(Parts parts) {
  if (!parts.port.empty()) return Node().Invalid("a data source's name has no port");
  if (!parts.host.empty()) parts.settings.emplace(parts.settings.begin(), "DSN", parts.host);
  std::string text;
  for (const auto& [key, value] : parts.settings) {
    std::string braced = "{";
    for (const char c : value) braced.append(c == '}' ? 2 : 1, c);
    const bool is_plain = value.find_first_of(";{}'\"") == std::string::npos;
    text += fmt::format("{}={};", key, is_plain ? value : braced + '}');
  }
  const bool has_secret = std::ranges::any_of(std::views::keys(parts.settings), IsSecret);
  Json properties = {{"connectionString", has_secret ? Secure(text) : Json(text)},
                     {"authenticationType", parts.user.empty() ? "Anonymous" : "Basic"}};
  if (!parts.user.empty()) properties["userName"] = parts.user;
  return DatabaseUrl{.type = "Odbc", .properties = properties, .table = DecodePercents(parts.path)};
}

Result<DatabaseUrl> Read(const Scheme& scheme, std::string_view rest) {
  Parts parts = HAUL_TRY(PartsOf(rest));
  if (parts.password.empty()) parts.password = Environment(scheme.password_variable);
  DatabaseUrl url = HAUL_TRY(scheme.name == "odbc" ? ByOdbc(parts) : OnServer(scheme.type, parts));
  if (!parts.password.empty() && !Node(url.properties, "")["password"].exists()) {
    url.properties["password"] = Secure(parts.password);
  }
  return url;
}

}  // namespace

bool DatabaseUrl::IsOne(const std::string& text) { return SchemeOf(text) != nullptr; }

Result<DatabaseUrl> DatabaseUrl::Parse(const std::string& text) {
  const std::string start = text.substr(0, text.find("://") + 3);
  return Within(start, Read(*SchemeOf(text), std::string_view(text).substr(start.size())));
}

}  // namespace haul
