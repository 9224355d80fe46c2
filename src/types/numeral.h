#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "types/culture.h"
#include "types/kernel.h"

namespace haul {

/// A number as written, digit for digit: the plain and exact route between all number types.
struct Numeral {
  bool negative = false;
  std::string digits;            ///< Without leading zeros, so empty for zero.
  std::int64_t exponent = 0;     ///< The value is digits * 10^exponent.
  bool is_plain_integer = true;  ///< Written without decimal mark, groups or exponent.

  /// Reads blanks, a sign, grouped digits, a fraction and an exponent, as `culture` spells them.
  Verdict Parse(std::string_view text, const Culture& culture);

  /// Pads or cuts the fraction to `scale` digits, so that `digits` is the unscaled value.
  /// Out of range if that takes more than `precision` digits.
  Verdict Rescale(int precision, int scale);

  /// The signed value of `digits`, of which there must be at most 38.
  [[nodiscard]] Int128 Unscaled() const;

  /// Writes `-123.450`. The exponent must not be positive.
  char* WritePlain(char* to) const;

  [[nodiscard]] bool HasSameValue(const Numeral& other) const;
};

}  // namespace haul
