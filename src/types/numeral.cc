#include "types/numeral.h"

#include <algorithm>

#include "base/text.h"

namespace haul {
namespace {

// Where groups are set off by a space or an apostrophe, people type any of the look-alikes.
bool ConsumeGroupMark(std::string_view& text, const Culture& culture) {
  const std::string& mark = culture.group_mark;
  if (mark == "\u00A0" || mark == "\u202F") {
    return Consume(text, "\u00A0") || Consume(text, "\u202F") || Consume(text, " ");
  }
  if (mark == "\u2019" || mark == "'") return Consume(text, "\u2019") || Consume(text, "'");
  return Consume(text, mark);
}

std::string_view ConsumeDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(digits.size());
  return digits;
}

bool ConsumeSign(std::string_view& text) {
  return !Consume(text, "+") && (Consume(text, "-") || Consume(text, "\u2212"));
}

// Appends the groups after the first, which `digits` holds.
Verdict ConsumeGroups(std::string_view& text, const Culture& culture, std::string& digits) {
  const std::size_t first_size = digits.size();
  std::size_t last_size = 0;
  while (ConsumeGroupMark(text, culture)) {
    if (last_size != 0 && last_size != culture.higher_group_size) return Verdict::kDigitGroups;
    const std::string_view group = ConsumeDigits(text);
    if (group.empty()) return Verdict::kMalformed;
    digits += group;
    last_size = group.size();
  }
  const bool is_grouped_well =
      last_size == 3 && first_size >= 1 && first_size <= 3 && !digits.starts_with('0');
  return last_size == 0 || is_grouped_well ? Verdict::kExact : Verdict::kDigitGroups;
}

}  // namespace

Verdict Numeral::Parse(std::string_view text, const Culture& culture) {
  text = Trim(text);
  negative = ConsumeSign(text);
  digits = ConsumeDigits(text);
  exponent = 0;
  is_plain_integer = text.empty();
  if (const Verdict groups = ConsumeGroups(text, culture, digits); groups != Verdict::kExact) {
    return groups;
  }
  if (Consume(text, culture.decimal_mark)) {
    const std::string_view fraction = ConsumeDigits(text);
    digits += fraction;
    exponent = -std::ssize(fraction);
    if (ConsumeGroupMark(text, culture)) return Verdict::kDigitGroups;
  }
  if (digits.empty()) return Verdict::kMalformed;
  if (Consume(text, "e") || Consume(text, "E")) {
    const bool is_small = ConsumeSign(text);
    const std::string_view written = ConsumeDigits(text);
    if (written.empty()) return Verdict::kMalformed;
    std::int64_t power = 0;
    for (const char digit : written) power = std::min(power * 10 + (digit - '0'), 1L << 40);
    exponent += is_small ? -power : power;
  }
  digits.erase(0, digits.find_first_not_of('0'));
  return text.empty() ? Verdict::kExact : Verdict::kMalformed;
}

Verdict Numeral::Rescale(int precision, int scale) {
  const std::int64_t size =
      digits.empty() ? 0 : std::max(0L, std::ssize(digits) + exponent + scale);
  if (size > precision) return Verdict::kOutOfRange;
  const bool loses_digits =
      digits.find_first_not_of('0', static_cast<std::size_t>(size)) != std::string::npos;
  digits.resize(static_cast<std::size_t>(size), '0');
  exponent = -scale;
  return loses_digits ? Verdict::kLossy : Verdict::kExact;
}

Int128 Numeral::Unscaled() const {
  Int128 value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return negative ? -value : value;
}

char* Numeral::WritePlain(char* to) const {
  if (negative && !digits.empty()) *to++ = '-';
  const std::int64_t whole = std::ssize(digits) + exponent;
  if (whole <= 0) *to++ = '0';
  for (std::int64_t i = std::min(whole, 0L); i < std::ssize(digits); ++i) {
    if (i == whole) *to++ = '.';
    *to++ = i < 0 ? '0' : digits[static_cast<std::size_t>(i)];
  }
  return to;
}

bool Numeral::HasSameValue(const Numeral& other) const {
  if (digits.empty() || other.digits.empty()) return digits == other.digits;
  const auto significant = [](std::string_view all) {
    return all.substr(0, all.find_last_not_of('0') + 1);
  };
  return negative == other.negative && significant(digits) == significant(other.digits) &&
         std::ssize(digits) + exponent == std::ssize(other.digits) + other.exponent;
}

}  // namespace haul
