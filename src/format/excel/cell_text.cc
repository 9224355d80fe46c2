#include "format/excel/cell_text.h"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <charconv>
#include <cmath>

#include "base/text.h"
#include "types/calendar.h"
#include "types/digits.h"
#include "types/time_text.h"

namespace haul::excel {
namespace {

using Text = std::string_view;

constexpr std::size_t kLongestText = 48;
constexpr std::int64_t kSerialOf1904 = 1462;

/// Up to 15 digits survive a double, so such a number is its own shortest text.
bool IsShortest(Text number) {
  Consume(number, "-");
  std::size_t points = 0;
  for (const char c : number) points += c == '.' ? 1 : 2 * static_cast<std::size_t>(!IsDigit(c));
  return number.size() - 1 < 15 && IsDigit(number[0]) &&
         (points == 0 || (points == 1 && number.back() > '0'));
}

Text Shortest(double value, Arena& arena) {
  char* to = arena.Allocate(kLongestText);
  const double size = std::abs(value);
  const bool is_plain = size == 0 || (size >= 1e-7 && size < 1e15);
  char* end = std::to_chars(to, to + kLongestText, value,
                            is_plain ? std::chars_format::fixed : std::chars_format::scientific)
                  .ptr;
  if (!is_plain) std::replace(to, end, 'e', 'E');
  return {to, end};
}

char* WriteField(int value, std::size_t digits, char after, char* to) {
  return Put(WriteFixedDigits(static_cast<std::uint64_t>(value), digits, to), after);
}

char* WriteClock(const ClockReading& clock, char* to) {
  to = WriteField(clock.minute, 2, ':', WriteField(clock.hour, 2, ':', to));
  to = WriteField(clock.second, 2, '.', to);
  return (clock.nanos == 0 ? to : WriteField(clock.nanos / 1'000'000, 3, ' ', to)) - 1;
}

}  // namespace

Result<Text> CellSpeller::Spell(const Cell& cell, Arena& arena) const {
  if (cell.form == Cell::Form::kText) return cell.text;
  if (cell.form == Cell::Form::kBoolean) {
    static constexpr std::array<char, kPadding> kWords = {"FalseTrue"};
    const bool is_false = cell.text == "0" || cell.text == "false";
    return loose_.OfBoolean(is_false ? Text(kWords.data(), 5) : Text(&kWords[5], 4));
  }
  if (Moment moment; cell.form == Cell::Form::kIsoDate) {
    const bool is_valid = ParseDateTime(cell.text, *Culture::Default(), moment) == Verdict::kExact;
    return is_valid ? InPattern(moment, arena).value_or(cell.text) : cell.text;
  }
  const bool is_time = cell.display != Display::kNumber && !loose_.wants_number();
  if (!is_time && IsShortest(cell.text)) return loose_.OfNumber(cell.text, arena);
  const Text number = Trim(cell.text);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(number.begin(), number.end(), value);
  if (error != std::errc() || end != number.end()) {
    return Damaged(Quote(number) + " stands in a cell for numbers");
  }
  const std::optional<Text> time = is_time ? SpellTime(value, cell.display, arena) : std::nullopt;
  return time ? *time : loose_.OfNumber(Shortest(value, arena), arena);
}

/// Nothing if the number lies outside the calendar.
std::optional<Text> CellSpeller::SpellTime(double serial, Display display, Arena& arena) const {
  if (!(std::abs(serial) < kSerialAfter9999) || (serial < 0 && display != Display::kDuration)) {
    return std::nullopt;
  }
  const std::int64_t millis = std::llround(std::abs(serial) * kMillisPerDay);
  std::int64_t day = millis / kMillisPerDay;
  Moment moment = FromTicks<1000>(millis);
  char* const start = arena.Allocate(kLongestText);
  if (display == Display::kDuration || (display == Display::kTime && day == 0)) {
    char* to = serial < 0 ? Put(start, '-') : start;
    if (day > 0) to = fmt::format_to(to, FMT_COMPILE("{}."), day);
    return Text(start, WriteClock(ClockReading::Of(moment), to));
  }
  // Excel has a 29 February 1900, which stays as it shows it, and is no date to any parser.
  const bool is_phantom = !counts_from_1904_ && day == kFirstRegularSerial - 1;
  if (counts_from_1904_) day += kSerialOf1904;
  if (day < kFirstRegularSerial - 1) ++day;
  moment.seconds = moment.seconds % kSecondsPerDay + (day - kSerialOf1970) * kSecondsPerDay;
  ClockReading clock = ClockReading::Of(moment);
  if (clock.year > 9999) return std::nullopt;
  if (is_phantom) {
    ++clock.day;
  } else if (const std::optional<Text> text = InPattern(moment, arena)) {
    return text;
  }
  char* to = WriteField(static_cast<int>(clock.year), 4, '-', start);
  to = WriteField(clock.day, 2, ' ', WriteField(clock.month, 2, '-', to));
  const bool is_date = display == Display::kDate && millis % kMillisPerDay == 0;
  return Text(start, is_date ? to - 1 : WriteClock(clock, to));
}

/// A column whose text dates need a format may hold true dates too.
std::optional<Text> CellSpeller::InPattern(const Moment& moment, Arena& arena) const {
  if (!pattern_) return std::nullopt;
  char* to = arena.Allocate(pattern_->longest());
  const Text text(to, pattern_->Write(moment, to));
  Moment read;
  if (pattern_->Parse(text, read) != Verdict::kExact || read != moment) return std::nullopt;
  return text;
}

}  // namespace haul::excel
