// ISO 8601 is read a word at a time; every other spelling is left to ParseDateTime.

#include <array>

#include "types/calendar.h"
#include "types/digits.h"
#include "types/time_scanner.h"
#include "types/time_text.h"

namespace haul {
namespace {

using Text = std::string_view;

/// Reads the three numbers of eight characters such as `12:34:56`.
[[gnu::always_inline]] inline bool ReadTriple(const char* text, char separator, int& first,
                                              int& second, int& third) {
  constexpr std::uint64_t kSeparators = 0x0000010000010000;
  const std::uint64_t word = Load<std::uint64_t>(text) ^ 0x3030003030003030 ^
                             (kSeparators * static_cast<std::uint64_t>(separator));
  const std::uint64_t pairs = word * 10 + (word >> 8);
  first = static_cast<int>(pairs & 0xFF);
  second = static_cast<int>((pairs >> 24) & 0xFF);
  third = static_cast<int>((pairs >> 48) & 0xFF);
  return (NonDigits(word) | (word & (kSeparators * 0xFF))) == 0;
}

/// Reads the ten characters of `yyyy-MM-dd` as days since 1970.
[[gnu::always_inline]] inline bool ReadIsoDate(const char* text, std::int64_t& days) {
  // By month; the 29th of February goes the slow way, which knows leap years.
  static constexpr std::array<std::uint8_t, 13> kLengths = {0,  31, 28, 31, 30, 31, 30,
                                                            31, 31, 30, 31, 30, 31};
  static constexpr std::array<std::uint16_t, 13> kDaysFromMarch = {0,   306, 337, 0,   31,  61, 92,
                                                                   122, 153, 184, 214, 245, 275};
  const auto millennium = static_cast<unsigned>(text[0] - '0');
  const auto century = static_cast<unsigned>(text[1] - '0');
  int year = 0;
  int month = 0;
  int day = 0;
  if (!ReadTriple(text + 2, '-', year, month, day) || millennium - 1 > 8 || century > 9 ||
      month > 12 || static_cast<unsigned>(day - 1) >= unsigned{kLengths[month]}) {
    return false;
  }
  // Years that start in March put the leap day last.
  const unsigned years =
      millennium * 1000 + century * 100 + static_cast<unsigned>(year - (month <= 2 ? 1 : 0));
  days = std::int64_t{years * 1461 / 4 - years / 100 + years / 400 + kDaysFromMarch[month]} + day -
         719'469;
  return true;
}

/// Reads `yyyy-MM-dd[ HH:mm:ss[.ffffffff][Z]]`, also with a `T`.
[[gnu::always_inline]] inline bool ReadIsoDateTime(Text text, Moment& moment) {
  constexpr std::size_t kDateSize = 10;
  constexpr std::size_t kSecondsEnd = 19;
  std::int64_t days = 0;
  if (text.size() < kDateSize || !ReadIsoDate(text.data(), days)) return false;
  moment = {.seconds = days * kSecondsPerDay};
  if (text.size() == kDateSize) return true;
  if (text.back() == 'Z') text.remove_suffix(1);
  int hour = 0;
  int minute = 0;
  int second = 0;
  if (text.size() < kSecondsEnd || (text[kDateSize] != ' ' && text[kDateSize] != 'T') ||
      !ReadTriple(text.data() + kDateSize + 1, ':', hour, minute, second) || hour > 23 ||
      minute > 59 || second > 59) {
    return false;
  }
  moment.seconds += hour * 3600 + minute * 60 + second;
  if (text.size() == kSecondsEnd) return true;
  const std::size_t count = text.size() - kSecondsEnd - 1;
  if (count - 1 >= 8 || text[kSecondsEnd] != '.') return false;
  const std::uint64_t fraction =
      LoadDigits(text.data() + kSecondsEnd + 1, count) >> (64 - 8 * count);
  moment.nanos = static_cast<std::int32_t>(JoinDigits(fraction) * 10);
  return NonDigits(fraction) == 0;
}

/// `H:mm[:ss[.f]][ AM]`.
bool TakeTimeOfDay(TimeScanner& text, const Culture& culture, ClockReading& clock) {
  const auto take_separator = [&] { return text.Take(':') || text.Take(culture.time_separator); };
  if (text.TakeNumber(1, 2, clock.hour) == 0 || !take_separator() ||
      text.TakeNumber(2, 2, clock.minute) == 0) {
    return false;
  }
  if (take_separator()) {
    if (text.TakeNumber(2, 2, clock.second) == 0) return false;
    if ((text.Take('.') || text.Take(',')) && !text.TakeFraction(1, SIZE_MAX, clock.nanos)) {
      return false;
    }
  }
  text.SkipAny(" ");
  text.Take("\u202F");
  int half = text.TakeName(culture.half_days);
  if (half == 0) half = text.TakeName(Culture::Default()->half_days);
  return half == 0 || ApplyHalfDay(half, clock.hour);
}

/// The three fields of a date, in the order written.
struct WrittenDate {
  std::array<int, 3> values{};
  std::array<std::size_t, 3> digits{};  // 0 for a month's name.
  bool is_dotted = false;

  bool Take(TimeScanner& text, const Culture& culture) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i == 1) is_dotted = text.rest().starts_with('.');
      if (i > 0) text.SkipAny("-/., ");
      digits.at(i) = text.TakeNumber(1, 4, values.at(i));
      if (text.AtDigit()) return false;
      if (digits.at(i) > 0) continue;
      values.at(i) = TakeMonth(text, culture);
      if (values.at(i) == 0) values.at(i) = TakeMonth(text, *Culture::Default());
      if (values.at(i) == 0) return false;
    }
    return digits[2] > 0 && digits[0] + digits[1] > 0;
  }

  [[nodiscard]] bool has_name() const { return digits[0] == 0 || digits[1] == 0; }

  [[nodiscard]] Culture::DateOrder OrderIn(const Culture& culture) const {
    using enum Culture::DateOrder;
    if (digits[0] > 2) return kYearFirst;
    if (has_name()) return digits[0] == 0 ? kMonthFirst : kDayFirst;
    return culture.date_order;
  }

  /// False if the year is neither two digits nor four.
  bool Assign(Culture::DateOrder order, ClockReading& clock) const {
    using enum Culture::DateOrder;
    const std::size_t year = order == kYearFirst ? 0 : 2;
    const std::size_t month = order == kMonthFirst ? 0 : 1;
    clock.year = digits.at(year) == 2 ? WithCentury(values.at(year)) : values.at(year);
    clock.month = values.at(month);
    clock.day = values.at(3 - year - month);
    return digits.at(year) == 2 || digits.at(year) == 4;
  }
};

bool TakeTimeAndOffset(TimeScanner& text, const Culture& culture, ClockReading& clock) {
  if (!text.Take('T')) text.SkipAny(",. ");
  if (text.AtDigit() && !TakeTimeOfDay(text, culture, clock)) return false;
  text.TakeOffset(clock.offset_minutes);
  return text.AtEnd();
}

Verdict ParseTimeOfDay(Text text, const Culture& culture, Moment& time) {
  TimeScanner scanner(Trim(text));
  ClockReading clock;
  if (!TakeTimeOfDay(scanner, culture, clock) || !scanner.AtEnd() || !clock.IsValid()) {
    return Verdict::kMalformed;
  }
  time = {.seconds = clock.SecondOfDay(), .nanos = clock.nanos};
  return scanner.lost_digits() ? Verdict::kLossy : Verdict::kExact;
}

/// A kernel that reads a DateTimeOffset with `parse`, and narrows it to `to`.
template <typename Parse>
Kernel Narrowed(Kind to, Parse parse) {
  const auto then = [&]<typename Out>(Verdict (*narrow)(const Moment&, Out&)) {
    return EachValue<Text, Out>([parse, narrow](Text text, Out& value) {
      Moment moment;
      const Verdict parsed = parse(text, moment);
      return parsed > Verdict::kLossy ? parsed : std::max(parsed, narrow(moment, value));
    });
  };
  if (to == Kind::kDate) return then(ToDate);
  if (to == Kind::kTime) return then(ToTime);
  if (to == Kind::kDateTime) return then(ToDateTime);
  return EachValue<Text, Moment>(parse);
}

}  // namespace

Verdict ParseDateTime(Text text, const Culture& culture, Moment& moment) {
  TimeScanner scanner(Trim(text));
  if (TimeScanner ahead = scanner;
      !ahead.AtDigit() &&
      (ahead.TakeName(culture.days) != 0 || ahead.TakeName(culture.short_days) != 0) &&
      (ahead.Take(',') || ahead.Take(' '))) {
    scanner = ahead;
    scanner.SkipAny(" ");
  }
  WrittenDate date;
  ClockReading clock;
  if (!date.Take(scanner, culture) || !TakeTimeAndOffset(scanner, culture, clock)) {
    return Verdict::kMalformed;
  }
  const Culture::DateOrder order = date.OrderIn(culture);
  const bool is_valid = date.Assign(order, clock) && clock.IsValid();
  // Nobody writes 05.01.2024 month-first, although .NET would read it so.
  if (culture.is_default && order == Culture::DateOrder::kMonthFirst && !date.has_name() &&
      (!is_valid || date.is_dotted)) {
    const bool reads_day_first =
        date.Assign(Culture::DateOrder::kDayFirst, clock) && clock.IsValid();
    return reads_day_first ? Verdict::kDayFirst : Verdict::kMalformed;
  }
  if (!is_valid) return Verdict::kMalformed;
  moment = clock.ToMoment();
  return scanner.lost_digits() ? Verdict::kLossy : Verdict::kExact;
}

Verdict ParseTimeSpan(Text text, Moment& span) {
  TimeScanner scanner(Trim(text));
  const bool negative = scanner.Take('-');
  ClockReading clock;
  int days = 0;
  if (scanner.TakeNumber(1, 8, clock.hour) == 0) return Verdict::kMalformed;
  if (scanner.Take('.')) {
    days = clock.hour;
    if (scanner.TakeNumber(1, 2, clock.hour) == 0) return Verdict::kMalformed;
  }
  if (!scanner.Take(':') || scanner.TakeNumber(1, 2, clock.minute) == 0 || !scanner.Take(':') ||
      scanner.TakeNumber(1, 2, clock.second) == 0 ||
      (scanner.Take('.') && !scanner.TakeFraction(1, SIZE_MAX, clock.nanos)) || !scanner.AtEnd() ||
      !clock.IsValid()) {
    return Verdict::kMalformed;
  }
  span = {.seconds = days * kSecondsPerDay + clock.SecondOfDay(), .nanos = clock.nanos};
  if (negative) span = Negate(span);
  return scanner.lost_digits() ? Verdict::kLossy : Verdict::kExact;
}

Kernel TimeParser(Kind to, const std::shared_ptr<const TimePattern>& pattern,
                  const std::shared_ptr<const Culture>& culture) {
  if (pattern) {
    return Narrowed(to, [pattern](Text text, Moment& moment) {
      const Verdict verdict = pattern->Parse(text, moment);
      return verdict == Verdict::kExact ? verdict : pattern->Parse(Trim(text), moment);
    });
  }
  switch (to) {
    case Kind::kTimeSpan:
      return EachValue<Text, Moment>(ParseTimeSpan);
    case Kind::kTime:
      return EachValue<Text, Moment>(
          [culture](Text text, Moment& time) { return ParseTimeOfDay(text, *culture, time); });
    case Kind::kDate:
      return EachValue<Text, std::int64_t>([culture](Text text, std::int64_t& days) {
        if (text.size() == 10 && ReadIsoDate(text.data(), days)) return Verdict::kExact;
        Moment moment;
        const Verdict parsed =
            ReadIsoDateTime(text, moment) ? Verdict::kExact : ParseDateTime(text, *culture, moment);
        return std::max(parsed, ToDate(moment, days));
      });
    default:
      return EachValue<Text, Moment>([culture, to](Text text, Moment& moment) {
        if (ReadIsoDateTime(text, moment)) return Verdict::kExact;
        const Verdict parsed = ParseDateTime(text, *culture, moment);
        return to == Kind::kDateTime ? std::max(parsed, ToDateTime(moment, moment)) : parsed;
      });
  }
}

}  // namespace haul
