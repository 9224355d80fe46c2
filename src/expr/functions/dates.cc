#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "expr/functions.h"
#include "expr/time_zone.h"
#include "expr/timestamp.h"

namespace haul {
namespace {

using Unit = Timestamp::Unit;

Result<Timestamp> Given(const Call& call) { return Timestamp::Parse(HAUL_TRY(call.Text(0))); }

Timestamp Now(const Call& call) {
  return Timestamp::Of(call.scope().fixed_time.value_or(std::chrono::system_clock::now()));
}

/// In the format that the argument at `index` gives, if there is one.
Result<Value> Formatted(const Call& call, std::size_t index, const Timestamp& time,
                        const std::shared_ptr<const Culture>& culture = Culture::Default()) {
  return time.Format(HAUL_TRY(call.TextOr(index, "o")), culture).transform(Share);
}

Result<Unit> UnitAt(const Call& call, std::size_t index) {
  static const std::vector<std::string> kNames = {"Second", "Minute", "Hour", "Day",
                                                  "Week",   "Month",  "Year"};
  const std::string_view name = HAUL_TRY(call.Text(index));
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (EqualsIgnoringCase(name, kNames[i])) return static_cast<Unit>(i);
  }
  return call.Refuse(fmt::format("has no unit {}", Quote(name)), Suggest(name, kNames));
}

/// From `index` on, the arguments are a count, a unit and perhaps a format.
Result<Value> Shifted(const Call& call, std::size_t index, const Timestamp& time, int direction) {
  const Int128 count = Int128{HAUL_TRY(call.Integer(index))} * direction;
  const Unit unit = HAUL_TRY(UnitAt(call, index + 1));
  return Formatted(call, index + 2, HAUL_TRY(time.Plus(count, unit)));
}

Result<Value> UtcNow(const Call& call) { return Formatted(call, 0, Now(call)); }

template <int Direction>
Result<Value> ShiftNow(const Call& call) {
  return Shifted(call, 0, Now(call), Direction);
}

template <int Direction>
Result<Value> Shift(const Call& call) {
  return Shifted(call, 1, HAUL_TRY(Given(call)), Direction);
}

template <Unit Step>
Result<Value> Add(const Call& call) {
  const Timestamp time = HAUL_TRY(Given(call));
  return Formatted(call, 2, HAUL_TRY(time.Plus(HAUL_TRY(call.Integer(1)), Step)));
}

template <Unit Period>
Result<Value> StartOf(const Call& call) {
  Timestamp time = HAUL_TRY(Given(call));
  time.clock = {.year = time.clock.year,
                .month = time.clock.month,
                .day = Period == Unit::kMonth ? 1 : time.clock.day,
                .hour = Period == Unit::kHour ? time.clock.hour : 0};
  return Formatted(call, 1, time);
}

Result<Value> FormatDateTime(const Call& call) {
  const Timestamp time = HAUL_TRY(Given(call));
  const std::string_view locale = HAUL_TRY(call.TextOr(2, "en-US"));
  const std::shared_ptr<const Culture> culture = Culture::Named(locale);
  if (!culture) return call.Refuse(fmt::format("has no locale {}", Quote(locale)));
  return Formatted(call, 1, time, culture);
}

Result<Value> ConvertFromUtc(const Call& call) {
  const Timestamp utc = HAUL_TRY(Given(call));
  return Formatted(call, 2, HAUL_TRY(FromUtc(utc, HAUL_TRY(call.Text(1)))));
}

Result<Timestamp> GivenInUtc(const Call& call) {
  const Timestamp local = HAUL_TRY(Given(call));
  return ToUtc(local, HAUL_TRY(call.Text(1)));
}

Result<Value> ConvertToUtc(const Call& call) {
  return Formatted(call, 2, HAUL_TRY(GivenInUtc(call)));
}

Result<Value> ConvertTimeZone(const Call& call) {
  const Timestamp utc = HAUL_TRY(GivenInUtc(call));
  return Formatted(call, 3, HAUL_TRY(FromUtc(utc, HAUL_TRY(call.Text(2)))));
}

std::int64_t DayOfMonth(const ClockReading& clock) { return clock.day; }

std::int64_t DayOfWeek(const ClockReading& clock) {
  return std::chrono::weekday(clock.Date()).c_encoding();
}

std::int64_t DayOfYear(const ClockReading& clock) {
  return clock.Days() - ClockReading{.year = clock.year}.Days() + 1;
}

std::int64_t Ticks(const ClockReading& clock) {
  const std::int64_t seconds = clock.ToMoment().seconds - ClockReading().ToMoment().seconds;
  return seconds * 10'000'000 + clock.nanos / 100;
}

template <std::int64_t (*Read)(const ClockReading&)>
Result<Value> Reading(const Call& call) {
  return Share(Read(HAUL_TRY(Given(call)).clock));
}

}  // namespace

std::span<const Function> DateFunctions() {
  using enum Function::Role;
  static constexpr auto kFunctions = std::to_array<Function>({
      {"addDays", 2, 3, Add<Unit::kDay>},
      {"addHours", 2, 3, Add<Unit::kHour>},
      {"addMinutes", 2, 3, Add<Unit::kMinute>},
      {"addSeconds", 2, 3, Add<Unit::kSecond>},
      {"addToTime", 3, 4, Shift<1>},
      {"convertFromUtc", 2, 3, ConvertFromUtc},
      {"convertTimeZone", 3, 4, ConvertTimeZone},
      {"convertToUtc", 2, 3, ConvertToUtc},
      {"dayOfMonth", 1, 1, Reading<DayOfMonth>},
      {"dayOfWeek", 1, 1, Reading<DayOfWeek>},
      {"dayOfYear", 1, 1, Reading<DayOfYear>},
      {"formatDateTime", 1, 3, FormatDateTime},
      {"getFutureTime", 2, 3, ShiftNow<1>, kClock},
      {"getPastTime", 2, 3, ShiftNow<-1>, kClock},
      {"startOfDay", 1, 2, StartOf<Unit::kDay>},
      {"startOfHour", 1, 2, StartOf<Unit::kHour>},
      {"startOfMonth", 1, 2, StartOf<Unit::kMonth>},
      {"subtractFromTime", 3, 4, Shift<-1>},
      {"ticks", 1, 1, Reading<Ticks>},
      {"utcNow", 0, 1, UtcNow, kClock},
  });
  return kFunctions;
}

}  // namespace haul
