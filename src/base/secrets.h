#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace haul {

/// The secret texts of a run. Whatever haul prints or stores passes through Redact().
class Secrets {
 public:
  static constexpr std::string_view kMask = "**********";

  void Add(const std::string& secret);

  [[nodiscard]] std::string Redact(std::string text) const;

  /// Redacts every string inside `value`.
  void RedactAll(Json& value) const;

 private:
  std::vector<std::string> spellings_;  // Longest first, so that no secret hides part of another.
};

}  // namespace haul
