#include "flow/functions/java/date_pattern.h"

#include <fmt/format.h>

#include <iterator>
#include <utility>

#include "base/text.h"
#include "flow/functions/java/locale.h"
#include "flow/functions/java/time_text.h"

namespace haul::flow::java {
namespace {

using std::chrono::days;
using std::chrono::weekday;
using Token = DatePattern::Token;

constexpr std::string_view kLetters = "GyYMLwWDdFEuaHkKhmsSzZX";

/// In the United States a week starts on Sunday, and is of the year in which it ends.
Day EndOfWeek(Day day) { return day + (std::chrono::Saturday - weekday(day)); }

std::chrono::year YearOf(Day day) { return std::chrono::year_month_day(day).year(); }

std::int64_t DayOfYear(Day day) { return (day - Day(YearOf(day) / 1 / 1)).count() + 1; }

std::int64_t NumberOf(char letter, Day day, const ClockReading& clock) {
  switch (letter) {
    case 'y':
      return clock.year;
    case 'Y':
      return static_cast<int>(YearOf(EndOfWeek(day)));
    case 'M':
    case 'L':
      return clock.month;
    case 'w':
      return (DayOfYear(EndOfWeek(day)) + 6) / 7;
    case 'W':
      return (clock.day + (EndOfWeek(day) - day).count() + 6) / 7;
    case 'D':
      return DayOfYear(day);
    case 'd':
      return clock.day;
    case 'F':
      return (clock.day + 6) / 7;
    case 'u':
      return weekday(day).iso_encoding();
    case 'H':
      return clock.hour;
    case 'k':
      return (clock.hour + 23) % 24 + 1;
    case 'K':
      return clock.hour % 12;
    case 'h':
      return (clock.hour + 11) % 12 + 1;
    case 'm':
      return clock.minute;
    case 's':
      return clock.second;
    default:
      return clock.nanos / 1'000'000;
  }
}

/// Nothing for a field that is a number.
std::optional<std::string_view> WordOf(const Token& token, Day day, const ClockReading& clock,
                                       const Culture& culture) {
  const bool is_full = token.count >= 4;
  const auto month = static_cast<std::size_t>(clock.month - 1);
  switch (token.letter) {
    case 0:
      return token.literal;
    case 'G':
      return "AD";
    case 'M':
    case 'L':
      if (token.count < 3) return std::nullopt;
      if (!is_full) return culture.short_months[month];
      return token.letter == 'M' ? culture.months_after_day[month] : culture.months[month];
    case 'E':
      return (is_full ? culture.days : culture.short_days)[weekday(day).c_encoding()];
    case 'a':
      return culture.half_days[clock.hour < 12 ? 0 : 1];
    case 'z':
      return is_full ? "Coordinated Universal Time" : "UTC";
    case 'Z':
      return "+0000";
    case 'X':
      return "Z";
    default:
      return std::nullopt;
  }
}

}  // namespace

Result<DatePattern> DatePattern::Compile(std::string_view pattern, std::string_view locale) {
  DatePattern compiled;
  compiled.culture = HAUL_TRY(FindLocale(locale));
  std::vector<Token>& tokens = compiled.tokens;
  bool is_quoted = false;
  for (std::string_view rest = pattern; !rest.empty();) {
    const char c = rest.front();
    std::size_t count = rest.starts_with("''") ? 2 : 1;
    if (c == '\'' && count == 1) {
      is_quoted = !is_quoted;
    } else if (is_quoted || !IsLetter(c)) {
      if (tokens.empty() || tokens.back().letter != 0) tokens.emplace_back();
      tokens.back().literal += c;
    } else if (kLetters.contains(c)) {
      count = std::min(rest.find_first_not_of(c), rest.size());
      tokens.push_back({.letter = c, .count = count});
    } else {
      return BadArgument(
          fmt::format("the letter {} has no meaning in the date pattern {}", c, Quote(pattern)),
          "Put plain letters in single quotes, as in \\'T\\'. Milliseconds are SSS.");
    }
    rest.remove_prefix(count);
  }
  if (is_quoted) return BadArgument(fmt::format("a quote in {} is not closed", Quote(pattern)));
  return compiled;
}

std::string DatePattern::Write(Instant time) const {
  const ClockReading clock = ReadingOf(time);
  const Day day = std::chrono::floor<days>(time);
  std::string text;
  for (const Token& token : tokens) {
    if (const std::optional<std::string_view> word = WordOf(token, day, clock, *culture)) {
      text += *word;
      continue;
    }
    const std::int64_t number = NumberOf(token.letter, day, clock);
    const bool is_short_year = ToLower(token.letter) == 'y' && token.count == 2;
    const fmt::format_int digits(is_short_year ? number % 100 : number);
    if (token.count > digits.size()) text.append(token.count - digits.size(), '0');
    text.append(digits.data(), digits.size());
  }
  return text;
}

}  // namespace haul::flow::java
