#pragma once

#include <set>
#include <shared_mutex>
#include <string>
#include <string_view>

#include "base/json.h"

namespace haul {

/// The secret texts of a run. Whatever haul prints or stores passes through Redact().
/// Any thread may call any method.
class Secrets {
 public:
  static constexpr std::string_view kMask = "**********";

  void Add(const std::string& secret);

  [[nodiscard]] std::string Redact(std::string text) const;

  /// Redacts every string inside `value`, and says whether that changed any.
  bool RedactAll(Json& value) const;

 private:
  [[nodiscard]] std::size_t LongestAtStartOf(std::string_view text) const;

  mutable std::shared_mutex mutex_;
  std::set<std::string, std::less<>> spellings_;
};

}  // namespace haul
