#include "flow/functions/java/time_text.h"

#include <algorithm>

#include "base/text.h"
#include "flow/functions/java/number_text.h"

namespace haul::flow::java {
namespace {

constexpr std::int64_t kMicrosPerSecond = 1'000'000;

/// Takes a field of one or two digits.
bool TakeField(std::string_view& text, int& field) {
  field = TakeDigits(text, 1, 2).value_or(-1);
  return field >= 0;
}

/// Takes a date, and the mark between it and a time.
bool TakeDate(std::string_view& text, ClockReading& clock) {
  Consume(text, "+");
  clock.year = TakeDigits(text, 4, 4).value_or(0);
  for (int* field : {&clock.month, &clock.day}) {
    if (text.empty()) return true;
    if (!Consume(text, "-") || !TakeField(text, *field)) return false;
  }
  if (text.empty()) return true;
  return Consume(text, " ") || Consume(text, "T");
}

/// Leaves only what may be a zone.
bool TakeTime(std::string_view& text, ClockReading& clock) {
  if (!TakeField(text, clock.hour)) return false;
  for (int* field : {&clock.minute, &clock.second}) {
    if (text.empty()) return true;
    if (!Consume(text, ":") || !TakeField(text, *field)) return false;
  }
  if (!Consume(text, ".")) return true;
  for (int unit = kNanosPerSecond / 10; !text.empty() && IsDigit(text.front()); unit /= 10) {
    clock.nanos += unit * (text.front() - '0');
    text.remove_prefix(1);
  }
  return true;
}

}  // namespace

std::optional<int> TakeDigits(std::string_view& text, std::size_t fewest, std::size_t most) {
  int number = 0;
  std::size_t count = 0;
  for (; count < std::min(most, text.size()) && IsDigit(text[count]); ++count) {
    number = number * 10 + (text[count] - '0');
  }
  if (count < fewest) return std::nullopt;
  text.remove_prefix(count);
  return number;
}

std::optional<std::chrono::minutes> TakeOffset(std::string_view& text) {
  const bool is_behind = Consume(text, "-");
  if (!is_behind && !Consume(text, "+")) return std::nullopt;
  const std::optional<int> hours = TakeDigits(text, 1, 2);
  const std::optional<int> minutes = TakeDigits(text, Consume(text, ":") ? 1 : 0, 2);
  if (!hours || !minutes || *minutes > 59 || *hours * 60 + *minutes > 18 * 60) return std::nullopt;
  return std::chrono::minutes((*hours * 60 + *minutes) * (is_behind ? -1 : 1));
}

ClockReading ReadingOf(Instant time) {
  return ClockReading::Of(FromTicks<kMicrosPerSecond>(time.time_since_epoch().count()));
}

std::optional<Instant> InstantOf(const ClockReading& clock) {
  if (!clock.IsValid()) return std::nullopt;
  return Instant(
      Instant::duration(clock.ToMoment().seconds * kMicrosPerSecond + clock.nanos / 1000));
}

std::optional<Day> ParseDate(std::string_view text) {
  text = TrimControls(text);
  ClockReading clock;
  if (!TakeDate(text, clock) || !clock.IsValid()) return std::nullopt;
  return Day(clock.Date());
}

std::optional<Instant> ParseTimestampIn(std::string_view text, const Zone& zone) {
  text = TrimControls(text);
  const bool has_empty_time = text.size() <= sizeof "yyyy-MM-dd" && text.ends_with('T');
  ClockReading clock;
  if (has_empty_time || !TakeDate(text, clock)) return std::nullopt;
  if (!text.empty() && !TakeTime(text, clock)) return std::nullopt;
  const std::optional<Instant> local = InstantOf(clock);
  if (!local) return std::nullopt;
  if (text.empty()) return zone.ToUtc(*local);
  const Result<Zone> named = Zone::Compile(TrimControls(text));
  return named ? std::optional(named->ToUtc(*local)) : std::nullopt;
}

std::optional<Instant> ParseTimestamp(std::string_view text) { return ParseTimestampIn(text, {}); }

std::optional<Instant> FromMilliseconds(std::int64_t count) {
  using std::chrono::year;
  const std::chrono::sys_time<std::chrono::milliseconds> time{std::chrono::milliseconds(count)};
  if (time < Day(year(1) / 1 / 1) || time >= Day(year(10'000) / 1 / 1)) return std::nullopt;
  return time;
}

}  // namespace haul::flow::java
