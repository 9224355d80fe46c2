#include <array>

#include "types/calendar.h"
#include "types/digits.h"
#include "types/time_text.h"

namespace haul {
namespace {

constexpr std::size_t kLongestTime = 56;

/// Writes three numbers under 100 as eight characters, such as `12:34:56`.
[[gnu::always_inline]] inline char* WriteTriple(int first, int second, int third, char separator,
                                                char* to) {
  const std::uint64_t pairs = static_cast<std::uint64_t>(first) |
                              static_cast<std::uint64_t>(second) << 24 |
                              static_cast<std::uint64_t>(third) << 48;
  const std::uint64_t tens = ((pairs * 103) >> 10) & 0x000F00000F00000F;
  return Put(to, tens | ((pairs - tens * 10) << 8) | 0x3030003030003030 |
                     (0x0000010000010000 * static_cast<std::uint64_t>(separator)));
}

[[gnu::always_inline]] inline char* WriteDate(const ClockReading& clock, char* to) {
  if (clock.year < 0) *to++ = '-';
  const auto year = static_cast<std::uint64_t>(std::abs(clock.year));
  if (year < 10'000) [[likely]] {
    *to++ = static_cast<char>('0' + year / 1000);
    *to++ = static_cast<char>('0' + year / 100 % 10);
  } else {
    to = WriteDigits(year / 100, 2, to);
  }
  return WriteTriple(static_cast<int>(year % 100), clock.month, clock.day, '-', to);
}

/// Seven digits, as in ADF, or nine for the nanoseconds that Parquet can bring.
char* WriteFraction(std::int32_t nanos, char* to) {
  *to++ = '.';
  to = WriteFixedDigits(static_cast<std::uint64_t>(nanos / 100), 7, to);
  return nanos % 100 == 0 ? to : WriteFixedDigits(static_cast<std::uint64_t>(nanos % 100), 2, to);
}

char* WriteDateTime(const Moment& moment, char* to) {
  const ClockReading clock = ClockReading::Of(moment);
  to = WriteDate(clock, to);
  *to++ = ' ';
  return WriteFraction(clock.nanos, WriteTriple(clock.hour, clock.minute, clock.second, ':', to));
}

char* WriteDateTimeOffset(const Moment& moment, char* to) {
  const int minutes = std::abs(moment.offset_minutes);
  to = WriteDateTime(moment, to);
  *to++ = ' ';
  *to++ = moment.offset_minutes < 0 ? '-' : '+';
  return WriteTriple(minutes / 60, minutes % 60, 0, ':', to) - 3;
}

char* WriteTimeSpan(Moment span, char* to) {
  if (span.seconds < 0) {
    *to++ = '-';
    span = Negate(span);
  }
  if (span.seconds >= kSecondsPerDay) {
    to = WriteDigits(static_cast<std::uint64_t>(span.seconds / kSecondsPerDay), 1, to);
    *to++ = '.';
  }
  const auto of_day = static_cast<int>(span.seconds % kSecondsPerDay);
  to = WriteTriple(of_day / 3600, of_day / 60 % 60, of_day % 60, ':', to);
  return span.nanos == 0 ? to : WriteFraction(span.nanos, to);
}

}  // namespace

Kernel TimeWriter(Kind from, const std::shared_ptr<const TimePattern>& pattern) {
  if (pattern && from == Kind::kDate) {
    return EachToText<std::int64_t>(pattern->longest(), [pattern](std::int64_t days, char* to) {
      return pattern->Write({.seconds = days * kSecondsPerDay}, to);
    });
  }
  if (pattern) {
    return EachToText<Moment>(pattern->longest(), [pattern](const Moment& moment, char* to) {
      return pattern->Write(moment, to);
    });
  }
  switch (from) {
    case Kind::kDate:
      return EachToText<std::int64_t>(kLongestTime, [](std::int64_t days, char* to) {
        return WriteDate(ClockReading::OfDay(days), to);
      });
    case Kind::kDateTime:
      return EachToText<Moment>(kLongestTime, WriteDateTime);
    case Kind::kDateTimeOffset:
      return EachToText<Moment>(kLongestTime, WriteDateTimeOffset);
    default:
      return EachToText<Moment>(kLongestTime, WriteTimeSpan);
  }
}

std::string PlainTimestamp(const Moment& moment) {
  std::array<char, kLongestTime + kPadding> text{};
  const Moment utc = {.seconds = moment.seconds, .nanos = moment.nanos / 100 * 100};
  return {text.data(), WriteDateTime(utc, text.data())};
}

std::string IsoTimestamp(const Moment& moment) {
  std::string text = PlainTimestamp(moment);
  text[text.find(' ')] = 'T';
  return text + 'Z';
}

}  // namespace haul
