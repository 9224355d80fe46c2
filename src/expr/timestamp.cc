#include "expr/timestamp.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "expr/value.h"
#include "types/time_text.h"

namespace haul {
namespace {

constexpr std::int64_t kMonthsPerYear = 12;

/// Of a text that is known to be a timestamp.
bool StatesZone(std::string_view text) {
  const std::string_view from_minutes = text.substr(std::min(text.size(), text.find(':')));
  return Trim(text).ends_with('Z') || from_minutes.find_first_of("+-zGU") != std::string_view::npos;
}

Result<Timestamp> InRange(const ClockReading& clock, bool is_utc) {
  if (!clock.IsValid()) return BadValue("the time is outside the years 1 to 9999");
  return Timestamp{.clock = clock, .is_utc = is_utc};
}

ClockReading PlusMonths(ClockReading clock, std::int64_t count) {
  const std::int64_t months = std::clamp<std::int64_t>(
      clock.year * kMonthsPerYear + clock.month - 1 + count, 0, 10'000 * kMonthsPerYear);
  clock.year = months / kMonthsPerYear;
  clock.month = static_cast<int>(months % kMonthsPerYear) + 1;
  while (!clock.Date().ok()) --clock.day;
  return clock;
}

}  // namespace

Result<Timestamp> Timestamp::Parse(std::string_view text) {
  Moment moment;
  if (ParseDateTime(text, *Culture::Default(), moment) > Verdict::kLossy) {
    return BadValue(fmt::format("{} is not a timestamp", Quote(text)),
                    "Write it as yyyy-MM-ddTHH:mm:ssZ or MM/dd/yyyy HH:mm:ss; the time may be "
                    "left out.");
  }
  return InRange(ClockReading::Of({.seconds = moment.seconds, .nanos = moment.nanos / 100 * 100}),
                 moment.offset_minutes != 0 || StatesZone(text));
}

Timestamp Timestamp::Of(std::chrono::system_clock::time_point time) {
  return {.clock = ClockReading::Of(ToMoment(time)), .is_utc = true};
}

Result<Timestamp> Timestamp::Plus(Int128 count, Unit unit) const {
  // So many of even the smallest unit leave the calendar, and so many of none overflow.
  constexpr Int128 kFar = 400'000'000'000;
  const auto steps = static_cast<std::int64_t>(std::clamp(count, -kFar, kFar));
  if (unit >= Unit::kMonth) {
    return InRange(PlusMonths(clock, unit == Unit::kYear ? steps * kMonthsPerYear : steps), is_utc);
  }
  constexpr std::array<std::int64_t, 5> kSeconds = {1, 60, 3600, kSecondsPerDay,
                                                    7 * kSecondsPerDay};
  Moment moment = clock.ToMoment();
  moment.seconds += steps * kSeconds.at(static_cast<std::size_t>(unit));
  return InRange(ClockReading::Of(moment), is_utc);
}

Result<std::string> Timestamp::Format(std::string_view format,
                                      const std::shared_ptr<const Culture>& culture) const {
  Result<TimePattern> pattern =
      TimePattern::Compile(format.empty() ? "G" : format, Kind::kDateTime, culture);
  if (!pattern) return BadValue(pattern.error().message, pattern.error().remedy);
  if (is_utc) pattern->MarkAsUtc();
  std::string text(pattern->longest() + kPadding, '\0');
  text.resize(pattern->Write(clock.ToMoment(), text.data()) - text.data());
  return text;
}

}  // namespace haul
