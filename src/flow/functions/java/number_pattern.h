#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "flow/functions/java/decimal.h"

namespace haul::flow::java {

/// A pattern of DecimalFormat, such as `$#,##0.00`.
class NumberPattern {
 public:
  static Result<NumberPattern> Compile(std::string_view pattern, std::string_view locale);

  /// Rounds half to even.
  [[nodiscard]] std::string Write(const Decimal& number) const;
  [[nodiscard]] std::string Write(double number) const;

  /// The number without affixes, groups or exponent. Java would stop at what does not fit, and
  /// take "1,234" for 1; here all of the text must.
  [[nodiscard]] std::optional<std::string> Read(std::string_view text) const;

 private:
  struct Parts;

  [[nodiscard]] std::string WriteExactly(const std::string& number) const;
  [[nodiscard]] std::optional<std::string> ReadMagnitude(std::string_view text) const;

  std::shared_ptr<const Parts> parts_;
};

}  // namespace haul::flow::java
