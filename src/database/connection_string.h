#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "database/connector.h"

namespace haul {

/// `key=value;...`. Keys ignore case and spaces. A value may be in `'`, `"` or `{}`, with the
/// closing mark doubled inside.
class ConnectionString {
 public:
  using Pair = std::pair<std::string, std::string>;

  /// Nothing if it is malformed.
  static std::optional<ConnectionString> Parse(std::string_view text);

  /// The service's `connectionString`, with any password in it added to the run's secrets. Nothing
  /// if only a run will know it; without pairs if there is none.
  static Result<std::optional<ConnectionString>> Of(const DatabaseRequest& request);

  /// The last value under any of these synonyms.
  [[nodiscard]] std::optional<std::string> Find(std::initializer_list<std::string_view> keys) const;

  /// With the keys as they were written.
  [[nodiscard]] const std::vector<Pair>& pairs() const { return pairs_; }

 private:
  std::vector<Pair> pairs_;
};

/// One setting of a service that has both forms: the property `key` if it is there, else the
/// connection string's value under one of `synonyms`, else empty.
Result<std::string> SettingOf(const DatabaseRequest& request, const ConnectionString& text,
                              std::string_view key,
                              std::initializer_list<std::string_view> synonyms);

/// The same for the password, which is nothing if only a run will know it. Fails if the service
/// has none but in an `encryptedCredential`.
Result<std::optional<std::string>> PasswordOf(const DatabaseRequest& request,
                                              const ConnectionString& text);

}  // namespace haul
