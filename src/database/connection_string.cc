#include "database/connection_string.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "net/sign_in.h"

namespace haul {
namespace {

std::string Folded(std::string_view key) {
  std::string folded = ToLower(key);
  std::erase(folded, ' ');
  return folded;
}

/// Takes a value and its semicolon off `rest`.
std::optional<std::string> TakeValue(std::string_view& rest) {
  rest = Trim(rest);
  const bool is_quoted = !rest.empty() && std::string_view("'\"{").contains(rest[0]);
  std::string value;
  if (is_quoted) {
    const char close = rest[0] == '{' ? '}' : rest[0];
    do {
      const std::size_t end = rest.find(close, 1);
      if (end == std::string_view::npos) return std::nullopt;
      value += rest.substr(1, end);
      rest.remove_prefix(end + 1);
    } while (rest.starts_with(close));
    value.pop_back();
  }
  const std::string_view bare = rest.substr(0, rest.find(';'));
  rest.remove_prefix(std::min(rest.size(), bare.size() + 1));
  if (!is_quoted) return std::string(Trim(bare));
  return Trim(bare).empty() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<ConnectionString> ConnectionString::Parse(std::string_view text) {
  ConnectionString parsed;
  while (!(text = Trim(text)).empty()) {
    if (Consume(text, ";")) continue;
    const std::size_t equals = text.find_first_of("=;");
    if (equals == std::string_view::npos || text[equals] != '=') return std::nullopt;
    const std::string_view key = Trim(text.substr(0, equals));
    text.remove_prefix(equals + 1);
    const std::optional<std::string> value = TakeValue(text);
    if (!value) return std::nullopt;
    parsed.pairs_.emplace_back(key, *value);
  }
  return parsed;
}

Result<std::optional<ConnectionString>> ConnectionString::Of(const DatabaseRequest& request) {
  const Node node = request.properties["connectionString"];
  const std::optional<std::string> text = HAUL_TRY(FetchSetting(node, request.access));
  if (!text) return std::nullopt;
  std::optional<ConnectionString> parsed = Parse(*text);
  if (!parsed) return node.Invalid("it is not a list of key=value, with semicolons between");
  for (const auto& [key, value] : parsed->pairs_) {
    const std::string name = Folded(key);
    for (const char* word : {"password", "pwd", "token", "secret"}) {
      if (name.contains(word)) request.access.secrets.Add(value);
    }
  }
  return parsed;
}

std::optional<std::string> ConnectionString::Find(
    std::initializer_list<std::string_view> keys) const {
  for (const auto& [key, value] : std::views::reverse(pairs_)) {
    if (std::ranges::contains(keys, Folded(key), Folded)) return value;
  }
  return std::nullopt;
}

Result<std::string> SettingOf(const DatabaseRequest& request, const ConnectionString& text,
                              std::string_view key,
                              std::initializer_list<std::string_view> synonyms) {
  const Node node = request.properties[key];
  if (!node.exists()) return text.Find(synonyms).value_or("");
  if (node.json().is_number() || node.json().is_boolean()) return Dump(node.json());
  return HAUL_TRY(FetchSetting(node, request.access)).value_or("");
}

Result<std::optional<std::string>> PasswordOf(const DatabaseRequest& request,
                                              const ConnectionString& text) {
  const Node& properties = request.properties;
  if (properties["password"].exists()) return FetchSecret(properties["password"], request.access);
  const std::optional<std::string> password = text.Find({"password", "pwd"});
  if (!password && properties["encryptedCredential"].IsSet()) {
    return LacksCredential("password", properties, request.service);
  }
  return password.value_or("");
}

}  // namespace haul
