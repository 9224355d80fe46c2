#include "flow/functions/java/decimal.h"

#include <arrow/util/basic_decimal.h>
#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "flow/functions/java/number_text.h"
#include "types/digits.h"

namespace haul::flow::java {
namespace {

using Wide = arrow::BasicDecimal256;

constexpr int kMaxDigits = 38;
constexpr int kMaxWideDigits = 76;

Int128 Abs(Int128 number) { return number < 0 ? -number : number; }
Int128 PowerOfTen(int exponent) { return kPowersOfTen[static_cast<std::size_t>(exponent)]; }

/// Whether a quotient with a remainder goes away from zero. `half` compares that with a half.
bool RoundsAway(Rounding mode, Int128 quotient, bool is_negative, std::strong_ordering half) {
  switch (mode) {
    case Rounding::kUp:
      return true;
    case Rounding::kDown:
      return false;
    case Rounding::kCeiling:
      return !is_negative;
    case Rounding::kFloor:
      return is_negative;
    case Rounding::kHalfUp:
      return std::is_gteq(half);
    case Rounding::kHalfDown:
      return std::is_gt(half);
    case Rounding::kHalfEven:
      return std::is_gt(half) || (std::is_eq(half) && quotient % 2 != 0);
  }
  std::unreachable();
}

Wide Widened(Int128 number, int more_digits = 0) {
  const Wide wide(arrow::BasicDecimal128(static_cast<std::int64_t>(number >> 64),
                                         static_cast<std::uint64_t>(number)));
  return more_digits == 0 ? wide : wide.IncreaseScaleBy(more_digits);
}

std::optional<Decimal> Narrowed(const Wide& unscaled, int from, int to) {
  const Wide rounded = from > to ? unscaled.ReduceScaleBy(from - to, /*round=*/true) : unscaled;
  if (!rounded.FitsInPrecision(kMaxDigits)) return std::nullopt;
  const auto words = rounded.little_endian_array();
  return Decimal{.unscaled = static_cast<Int128>(UInt128{words[1]} << 64 | words[0]),
                 .scale = std::min(from, to)};
}

/// Takes the exponent off the end of `text`; nothing if it is malformed.
std::optional<std::int64_t> TakeExponent(std::string_view& text) {
  const std::size_t mark = text.find_first_of("eE");
  if (mark == std::string_view::npos) return 0;
  const std::string_view written = text.substr(mark + 1);
  text = text.substr(0, mark);
  if (written.find_first_not_of("+-0123456789") != std::string_view::npos) return std::nullopt;
  return ParseLong(written).and_then([](std::int64_t exponent) {
    return std::in_range<int>(exponent) ? std::optional(exponent) : std::nullopt;
  });
}

}  // namespace

std::optional<Decimal> Decimal::Of(double number) {
  if (!std::isfinite(number)) return std::nullopt;
  const ShortestDigits shortest = ShortestDigits::Of(number);
  Decimal decimal{.scale = static_cast<int>(shortest.digits.size()) - 1 - shortest.exponent};
  for (const char digit : shortest.digits) decimal.unscaled = decimal.unscaled * 10 + (digit - '0');
  if (number < 0) decimal.unscaled = -decimal.unscaled;
  return decimal;
}

std::optional<Decimal> Decimal::Parse(std::string_view text, int scale) {
  text = TrimControls(text);
  const bool is_negative = Consume(text, "-");
  if (!is_negative) Consume(text, "+");
  const std::optional<std::int64_t> exponent = TakeExponent(text);
  if (!exponent || text.empty() || text == ".") return std::nullopt;

  const std::size_t point = std::min(text.find('.'), text.size());
  std::int64_t wanted = static_cast<std::int64_t>(point) + *exponent + scale;
  Int128 unscaled = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i == point) continue;
    if (!IsDigit(text[i])) return std::nullopt;
    if (wanted > 0 && unscaled >= PowerOfTen(kMaxDigits - 1)) return std::nullopt;
    if (wanted > 0) unscaled = unscaled * 10 + (text[i] - '0');
    if (wanted-- == 0 && text[i] >= '5') ++unscaled;
  }
  const auto missing = static_cast<int>(std::clamp<std::int64_t>(wanted, 0, kMaxDigits + 1));
  return Decimal{.unscaled = is_negative ? -unscaled : unscaled, .scale = scale - missing}.Rescaled(
      scale);
}

std::optional<Decimal> Decimal::Rescaled(int to, Rounding mode) const {
  if (to == scale || unscaled == 0) return Decimal{.unscaled = unscaled, .scale = to};
  if (to > scale) {
    if (to - scale > kMaxDigits || !Fits(kMaxDigits - (to - scale))) return std::nullopt;
    return Decimal{.unscaled = unscaled * PowerOfTen(to - scale), .scale = to};
  }
  Int128 quotient = 0;
  std::strong_ordering half = std::strong_ordering::less;
  if (scale - to <= kMaxDigits) {
    const Int128 divisor = PowerOfTen(scale - to);
    quotient = unscaled / divisor;
    const Int128 rest = Abs(unscaled - quotient * divisor);
    if (rest == 0) return Decimal{.unscaled = quotient, .scale = to};
    half = rest <=> divisor - rest;
  }
  if (RoundsAway(mode, quotient, unscaled < 0, half)) quotient += unscaled < 0 ? -1 : 1;
  return Decimal{.unscaled = quotient, .scale = to};
}

bool Decimal::Fits(int precision) const { return Abs(unscaled) < PowerOfTen(precision); }

Int128 Decimal::Whole() const { return unscaled / PowerOfTen(scale); }

double Decimal::ToDouble() const {
  const std::string text = Scientific();
  double number = 0;
  fast_float::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string Decimal::Scientific() const { return fmt::format("{}E{}", unscaled, -scale); }

std::string Decimal::Text() const {
  std::string text = fmt::to_string(Abs(unscaled));
  const int exponent = static_cast<int>(text.size()) - 1 - scale;
  if (exponent < -6) {
    if (text.size() > 1) text.insert(1, ".");
    text += fmt::format("E{}", exponent);
  } else if (scale > 0) {
    if (exponent < 0) text.insert(0, static_cast<std::size_t>(-exponent), '0');
    text.insert(text.size() - static_cast<std::size_t>(scale), ".");
  }
  return unscaled < 0 ? "-" + text : text;
}

std::optional<Decimal> Add(Decimal a, Decimal b, int scale) {
  const int exact = std::max(a.scale, b.scale);
  return Narrowed(Widened(a.unscaled, exact - a.scale) + Widened(b.unscaled, exact - b.scale),
                  exact, scale);
}

std::optional<Decimal> Subtract(Decimal a, Decimal b, int scale) {
  return Add(a, {.unscaled = -b.unscaled, .scale = b.scale}, scale);
}

std::optional<Decimal> Multiply(Decimal a, Decimal b, int scale) {
  return Narrowed(Widened(a.unscaled) * Widened(b.unscaled), a.scale + b.scale, scale);
}

std::optional<Decimal> Divide(Decimal a, Decimal b, int scale) {
  const int shift = scale - a.scale + b.scale;
  // A dividend of more digits would give a quotient of more than 38.
  if (b.unscaled == 0 || !a.Fits(std::min(kMaxDigits, kMaxWideDigits - shift))) return std::nullopt;
  const Wide divisor = Widened(Abs(b.unscaled), std::max(-shift, 0));
  Wide quotient;
  Wide rest;
  Widened(Abs(a.unscaled), std::max(shift, 0)).Divide(divisor, &quotient, &rest);
  if (rest + rest >= divisor) quotient += 1;
  return Narrowed((a.unscaled < 0) == (b.unscaled < 0) ? quotient : -quotient, scale, scale);
}

std::optional<Decimal> Remainder(Decimal a, Decimal b, int scale) {
  if (b.unscaled == 0) return std::nullopt;
  const int exact = std::max(a.scale, b.scale);
  Wide quotient;
  Wide rest;
  Widened(a.unscaled, exact - a.scale)
      .Divide(Widened(b.unscaled, exact - b.scale), &quotient, &rest);
  return Narrowed(rest, exact, scale);
}

}  // namespace haul::flow::java
