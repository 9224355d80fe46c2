#pragma once

#include <chrono>
#include <cstdint>

#include "types/kernel.h"
#include "types/type.h"

namespace haul {

inline constexpr std::int64_t kSecondsPerDay = 86'400;
inline constexpr std::int32_t kNanosPerSecond = 1'000'000'000;

/// Division that rounds down, as the calendar does before 1970.
constexpr std::int64_t FloorDivide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - static_cast<std::int64_t>(value % divisor < 0);
}

/// A count of `TicksPerSecond`ths of a second.
template <std::int64_t TicksPerSecond>
constexpr Moment FromTicks(std::int64_t ticks) {
  const std::int64_t rest = ticks % TicksPerSecond;
  return {.seconds = FloorDivide(ticks, TicksPerSecond),
          .nanos = static_cast<std::int32_t>((rest < 0 ? rest + TicksPerSecond : rest) *
                                             (kNanosPerSecond / TicksPerSecond))};
}

inline Moment ToMoment(std::chrono::system_clock::time_point time) {
  return FromTicks<kNanosPerSecond>(std::chrono::nanoseconds(time.time_since_epoch()).count());
}

/// A date and time of day in the proleptic Gregorian calendar, as a clock shows it.
struct ClockReading {
  std::int64_t year = 1;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  std::int32_t nanos = 0;
  std::int32_t offset_minutes = 0;

  static ClockReading OfDay(std::int64_t days_since_1970) {
    // std::chrono's years end at 32767, and Parquet's do not: take whole 400-year cycles out first.
    constexpr std::int64_t kDaysPerCycle = 146'097;
    const bool is_far = days_since_1970 < -4'000'000 || days_since_1970 > 4'000'000;
    const std::int64_t cycles = is_far ? days_since_1970 / kDaysPerCycle : 0;
    const std::chrono::year_month_day date{
        std::chrono::sys_days(std::chrono::days(days_since_1970 - cycles * kDaysPerCycle))};
    return {.year = static_cast<int>(date.year()) + cycles * 400,
            .month = static_cast<int>(static_cast<unsigned>(date.month())),
            .day = static_cast<int>(static_cast<unsigned>(date.day()))};
  }

  static ClockReading Of(const Moment& moment) {
    const std::int64_t seconds = moment.seconds + moment.offset_minutes * 60L;
    const std::int64_t days = FloorDivide(seconds, kSecondsPerDay);
    const auto of_day = static_cast<unsigned>(seconds - days * kSecondsPerDay);
    ClockReading reading = OfDay(days);
    reading.hour = static_cast<int>(of_day / 3600);
    reading.minute = static_cast<int>(of_day / 60 % 60);
    reading.second = static_cast<int>(of_day % 60);
    reading.nanos = moment.nanos;
    reading.offset_minutes = moment.offset_minutes;
    return reading;
  }

  [[nodiscard]] std::chrono::year_month_day Date() const {
    return {std::chrono::year(static_cast<int>(year)),
            std::chrono::month(static_cast<unsigned>(month)),
            std::chrono::day(static_cast<unsigned>(day))};
  }

  [[nodiscard]] std::int64_t Days() const {
    return std::chrono::sys_days(Date()).time_since_epoch().count();
  }

  [[nodiscard]] int SecondOfDay() const { return hour * 3600 + minute * 60 + second; }

  /// Whether a .NET DateTime can hold it. No field may be negative.
  [[nodiscard]] bool IsValid() const {
    return year >= 1 && year <= 9999 && month <= 12 && day <= 31 && Date().ok() && hour < 24 &&
           minute < 60 && second < 60 && std::abs(offset_minutes) <= 14 * 60;
  }

  [[nodiscard]] Moment ToMoment() const {
    return {.seconds = Days() * kSecondsPerDay + SecondOfDay() - offset_minutes * 60L,
            .nanos = nanos,
            .offset_minutes = offset_minutes};
  }
};

inline Moment Negate(const Moment& span) {
  if (span.nanos == 0) return {.seconds = -span.seconds};
  return {.seconds = -span.seconds - 1, .nanos = kNanosPerSecond - span.nanos};
}

// From a DateTime or DateTimeOffset to each narrower kind.

inline Verdict ToDateTime(const Moment& moment, Moment& utc) {
  const bool has_offset = moment.offset_minutes != 0;
  utc = {.seconds = moment.seconds, .nanos = moment.nanos};
  return has_offset ? Verdict::kLossy : Verdict::kExact;
}

inline Verdict ToDate(const Moment& moment, std::int64_t& days) {
  days = FloorDivide(moment.seconds + moment.offset_minutes * 60L, kSecondsPerDay);
  return moment == Moment{.seconds = days * kSecondsPerDay} ? Verdict::kExact : Verdict::kLossy;
}

inline Verdict ToTime(const Moment& moment, Moment& time) {
  const ClockReading reading = ClockReading::Of(moment);
  const bool is_only_time =
      reading.year == 1 && reading.month == 1 && reading.day == 1 && reading.offset_minutes == 0;
  time = {.seconds = reading.SecondOfDay(), .nanos = reading.nanos};
  return is_only_time ? Verdict::kExact : Verdict::kLossy;
}

}  // namespace haul
