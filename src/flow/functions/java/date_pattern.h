#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "flow/functions/java/zone.h"
#include "types/culture.h"

namespace haul::flow::java {

/// A pattern of SimpleDateFormat, such as `yyyy-MM-dd'T'HH:mm`.
struct DatePattern {
  struct Token {
    char letter = 0;  ///< 0 for a literal.
    std::size_t count = 0;
    std::string literal;
  };

  static Result<DatePattern> Compile(std::string_view pattern, std::string_view locale);

  /// In UTC.
  [[nodiscard]] std::string Write(Instant time) const;

  std::vector<Token> tokens;
  std::shared_ptr<const Culture> culture;
};

/// Reads by a DatePattern as Spark's legacy parser does: a field out of range fails, and text after
/// the pattern's end is passed over.
class DateReader {
 public:
  static Result<DateReader> Compile(std::string_view pattern, std::string_view locale);

  /// A year of two digits is within 80 years before `now` and 20 after.
  [[nodiscard]] std::optional<Instant> Read(std::string_view text, const Zone& zone,
                                            Instant now) const;

 private:
  DatePattern pattern_;
};

}  // namespace haul::flow::java
