#include "types/time_scanner.h"

#include "types/digits.h"

namespace haul {

bool TimeScanner::TakeFraction(std::size_t fewest, std::size_t most, std::int32_t& nanos) {
  constexpr std::size_t kNanoDigits = 9;
  int fraction = 0;
  const std::size_t count = TakeNumber(fewest, std::min(most, kNanoDigits), fraction);
  if (count < fewest) return false;
  nanos = fraction * static_cast<std::int32_t>(kPowersOfTen[kNanoDigits - count]);
  for (; most > kNanoDigits && AtDigit(); rest_.remove_prefix(1)) lost_digits_ |= rest_[0] != '0';
  return true;
}

bool TimeScanner::TakeOffset(std::int32_t& minutes) {
  const bool is_utc = Take('Z') || Take('z') || Take("GMT") || Take("UTC");
  TimeScanner ahead = *this;
  const bool negative = ahead.Take('-');
  int hours = 0;
  int extra = 0;
  if (!(negative || ahead.Take('+')) || ahead.TakeNumber(1, 2, hours) == 0) return is_utc;
  const bool has_minutes = ahead.Take(':') || ahead.AtDigit();
  if (has_minutes && (ahead.TakeNumber(2, 2, extra) == 0 || extra > 59)) return is_utc;
  minutes = (negative ? -1 : 1) * (hours * 60 + extra);
  *this = ahead;
  return true;
}

int TimeScanner::TakeName(std::span<const std::string> names) {
  int found = 0;
  std::size_t longest = 0;
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::string_view name = names[i];
    if (name.ends_with('.') && !EqualsIgnoringCase(rest_.substr(0, name.size()), name)) {
      name.remove_suffix(1);
    }
    if (name.size() > longest && EqualsIgnoringCase(rest_.substr(0, name.size()), name)) {
      found = static_cast<int>(i) + 1;
      longest = name.size();
    }
  }
  rest_.remove_prefix(longest);
  return found;
}

int TakeMonth(TimeScanner& text, const Culture& culture) {
  const TimeScanner start = text;
  int month = 0;
  for (const auto* names : {&culture.months, &culture.months_after_day, &culture.short_months}) {
    TimeScanner attempt = start;
    const int found = attempt.TakeName(*names);
    if (attempt.rest().size() < text.rest().size()) {
      month = found;
      text = attempt;
    }
  }
  return month;
}

}  // namespace haul
