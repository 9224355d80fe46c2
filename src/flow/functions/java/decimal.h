#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/type.h"

namespace haul::flow::java {

/// In the order of round()'s modes, from 1.
enum class Rounding : std::uint8_t { kUp, kDown, kCeiling, kFloor, kHalfUp, kHalfDown, kHalfEven };

/// A BigDecimal of up to 38 digits. What would need more gives nothing.
struct Decimal {
  Int128 unscaled = 0;
  int scale = 0;  ///< May be negative.

  /// The shortest that reads back as `number`, which must be finite for there to be one.
  static std::optional<Decimal> Of(double number);
  /// Rounds half up to `scale`.
  static std::optional<Decimal> Parse(std::string_view text, int scale);

  [[nodiscard]] std::optional<Decimal> Rescaled(int to, Rounding mode = Rounding::kHalfUp) const;
  [[nodiscard]] bool Fits(int precision) const;

  /// Without its fraction. The scale must be 0 to 38.
  [[nodiscard]] Int128 Whole() const;
  [[nodiscard]] double ToDouble() const;

  /// As BigDecimal writes it: "12.50", but "1.0E-7" below a millionth.
  [[nodiscard]] std::string Text() const;
  /// "1250E-2"
  [[nodiscard]] std::string Scientific() const;
};

// Each computes exactly, then rounds half up to `scale`. All scales are 0 to 38.
std::optional<Decimal> Add(Decimal a, Decimal b, int scale);
std::optional<Decimal> Subtract(Decimal a, Decimal b, int scale);
std::optional<Decimal> Multiply(Decimal a, Decimal b, int scale);
std::optional<Decimal> Divide(Decimal a, Decimal b, int scale);
std::optional<Decimal> Remainder(Decimal a, Decimal b, int scale);

}  // namespace haul::flow::java
