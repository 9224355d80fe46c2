#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "database/connection_string.h"

namespace haul::odbc {

using Settings = std::vector<ConnectionString::Pair>;

/// Whether `key` is one of `keys`, which are in lower case and without spaces.
bool IsAmong(std::string_view key, std::span<const std::string_view> keys);

/// Reads a service that has both forms, and keeps track of the keys that nobody has asked for.
class SettingReader {
 public:
  using Keys = std::initializer_list<std::string_view>;

  SettingReader(const DatabaseRequest& request, ConnectionString text)
      : request_(request), text_(std::move(text)) {}

  /// As SettingOf(). `property` is empty for what only a connection string can say.
  Result<std::string> Take(std::string_view property, Keys synonyms);

  /// Empty if only a run will know it.
  Result<std::string> TakePassword();

  void Ignore(Keys keys) { taken_.append_range(keys); }

  [[nodiscard]] Settings Rest() const;
  [[nodiscard]] Result<> RefuseRest() const;

  /// Where the setting is, for an error.
  [[nodiscard]] Node NodeOf(std::string_view property) const;

  [[nodiscard]] const DatabaseRequest& request() const { return request_; }

 private:
  const DatabaseRequest& request_;
  ConnectionString text_;
  std::vector<std::string_view> taken_;
};

}  // namespace haul::odbc
