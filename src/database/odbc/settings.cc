#include "database/odbc/settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace haul::odbc {

bool IsAmong(std::string_view key, std::span<const std::string_view> keys) {
  std::string folded = ToLower(key);
  std::erase(folded, ' ');
  return std::ranges::contains(keys, folded);
}

Result<std::string> SettingReader::Take(std::string_view property, Keys synonyms) {
  Ignore(synonyms);
  return SettingOf(request_, text_, property, synonyms);
}

Result<std::string> SettingReader::TakePassword() {
  Ignore({"password", "pwd"});
  return HAUL_TRY(PasswordOf(request_, text_)).value_or("");
}

Settings SettingReader::Rest() const {
  Settings rest = text_.pairs();
  std::erase_if(rest, [&](const auto& pair) { return IsAmong(pair.first, taken_); });
  return rest;
}

Result<> SettingReader::RefuseRest() const {
  const Settings rest = Rest();
  if (rest.empty()) return {};
  return request_.properties["connectionString"].Unsupported(
      fmt::format("haul does not support its key {}", Quote(rest[0].first)));
}

Node SettingReader::NodeOf(std::string_view property) const {
  const Node text = request_.properties["connectionString"];
  const Node own = request_.properties[property];
  return own.exists() || !text.exists() ? own : text;
}

}  // namespace haul::odbc
