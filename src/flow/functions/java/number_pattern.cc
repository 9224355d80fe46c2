#include "flow/functions/java/number_pattern.h"

#include <fmt/format.h>
#include <unicode/decimfmt.h>

#include <array>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "flow/functions/java/locale.h"
#include "flow/functions/java/number_text.h"

namespace haul::flow::java {
namespace {

struct Affixes {
  std::string sign;
  std::string prefix;
  std::string suffix;
};

std::string Utf8(const icu::UnicodeString& text) { return text.toUTF8String<std::string>(); }

/// Moves the point, which stands after the first `whole` digits, by writing zeros.
std::string WithPoint(std::string digits, std::int64_t whole) {
  if (whole <= 0) return "0." + std::string(static_cast<std::size_t>(-whole), '0') + digits;
  digits.resize(std::max(digits.size(), static_cast<std::size_t>(whole)), '0');
  return digits.insert(static_cast<std::size_t>(whole), ".");
}

}  // namespace

struct NumberPattern::Parts {
  std::unique_ptr<const icu::DecimalFormat> format;
  std::shared_ptr<const Culture> culture;
  std::array<Affixes, 2> affixes;
  int shift = 0;  // 2 for a percentage.
};

Result<NumberPattern> NumberPattern::Compile(std::string_view pattern, std::string_view locale) {
  Parts parts;
  parts.culture = HAUL_TRY(FindLocale(locale));
  UErrorCode status = U_ZERO_ERROR;
  const icu::DecimalFormatSymbols symbols(
      icu::Locale::forLanguageTag(locale.empty() ? "en-US" : locale, status), status);
  parts.format =
      std::make_unique<icu::DecimalFormat>(icu::UnicodeString::fromUTF8(pattern), symbols, status);
  if (U_FAILURE(status) != 0 || pattern.find_first_of("#0") == std::string_view::npos) {
    return BadArgument(fmt::format("{} is not a pattern for numbers", Quote(pattern)),
                       "Write one like '#,##0.00'.");
  }
  const icu::DecimalFormat& format = *parts.format;
  icu::UnicodeString text;
  parts.affixes = {{{.sign = "-",
                     .prefix = Utf8(format.getNegativePrefix(text)),
                     .suffix = Utf8(format.getNegativeSuffix(text))},
                    {.prefix = Utf8(format.getPositivePrefix(text)),
                     .suffix = Utf8(format.getPositiveSuffix(text))}}};
  for (int factor = format.getMultiplier(); factor > 1; factor /= 10) ++parts.shift;
  NumberPattern compiled;
  compiled.parts_ = std::make_shared<const Parts>(std::move(parts));
  return compiled;
}

std::string NumberPattern::WriteExactly(const std::string& number) const {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeString text;
  return Utf8(parts_->format->format(number, text, nullptr, status));
}

std::string NumberPattern::Write(const Decimal& number) const {
  return WriteExactly(number.Scientific());
}

std::string NumberPattern::Write(double number) const {
  // 2.675 is no tie, as the double is a little less. ICU would look only at the shortest digits.
  const std::optional<Decimal> shortest = Decimal::Of(number);
  if (shortest && shortest->scale == parts_->format->getMaximumFractionDigits() + 1 &&
      shortest->unscaled % 5 == 0 && parts_->shift == 0) {
    return WriteExactly(fmt::format("{:.40e}", number));
  }
  icu::UnicodeString text;
  return Utf8(parts_->format->format(number, text));
}

std::optional<std::string> NumberPattern::Read(std::string_view text) const {
  for (const Affixes& affixes : parts_->affixes) {
    std::string_view rest = text;
    if (!Consume(rest, affixes.prefix) || !rest.ends_with(affixes.suffix)) continue;
    rest.remove_suffix(affixes.suffix.size());
    if (const std::optional<std::string> magnitude = ReadMagnitude(rest)) {
      return affixes.sign + *magnitude;
    }
  }
  return std::nullopt;
}

std::optional<std::string> NumberPattern::ReadMagnitude(std::string_view text) const {
  constexpr std::int64_t kLargestExponent = 400;
  const bool has_groups = parts_->format->isGroupingUsed() != 0;
  std::string digits;
  std::optional<std::int64_t> whole;
  while (!text.empty()) {
    if (IsDigit(text.front())) {
      digits += text.front();
      text.remove_prefix(1);
    } else if (!whole && Consume(text, parts_->culture->decimal_mark)) {
      whole = std::ssize(digits);
    } else if (whole || !has_groups || !Consume(text, parts_->culture->group_mark)) {
      break;
    }
  }
  std::optional<std::int64_t> exponent = 0;
  if (!Trim(text).empty()) exponent = Consume(text, "E") ? ParseLong(text) : std::nullopt;
  if (digits.empty() || !exponent || *exponent > kLargestExponent ||
      *exponent < -kLargestExponent) {
    return std::nullopt;
  }
  const std::int64_t point = whole.value_or(std::ssize(digits)) + *exponent - parts_->shift;
  return WithPoint(std::move(digits), point);
}

}  // namespace haul::flow::java
