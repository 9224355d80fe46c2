#pragma once

// Numbers and booleans to and from text, as Spark casts them.

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace haul::flow::java {

/// Without spaces and ASCII's control characters at either end.
std::string_view TrimControls(std::string_view text);

std::optional<bool> ParseBoolean(std::string_view text);

/// Drops a fraction. An exponent or a digit group is malformed.
std::optional<std::int64_t> ParseLong(std::string_view text);

/// For float and double.
template <typename Floating>
std::optional<Floating> ParseFloating(std::string_view text);

/// "100.0", "1.0E7", "1.0E-4". For float and double.
template <typename Floating>
std::string FloatingText(Floating number);

/// The fewest digits that read back as a finite number's magnitude.
struct ShortestDigits {
  template <typename Floating>
  static ShortestDigits Of(Floating number);

  std::string digits;
  int exponent = 0;  ///< Of the first digit.
};

/// Drops the fraction. What is out of range becomes the nearest value, and NaN 0.
template <typename Integer>
Integer Truncate(double number) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(number)) return 0;
  if (number >= static_cast<double>(Limits::max())) return Limits::max();
  return number <= static_cast<double>(Limits::min()) ? Limits::min()
                                                      : static_cast<Integer>(number);
}

}  // namespace haul::flow::java
