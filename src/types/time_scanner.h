#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/text.h"
#include "types/culture.h"

namespace haul {

/// Takes the pieces of a date or time off the front of a text. A piece that is not there leaves
/// the text as it was.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool AtEnd() const { return rest_.empty(); }
  [[nodiscard]] bool AtDigit() const { return !rest_.empty() && IsDigit(rest_[0]); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  /// Whether a fraction had non-zero digits past the ninth.
  [[nodiscard]] bool lost_digits() const { return lost_digits_; }

  bool Take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool Take(std::string_view text) {
    return text.size() == 1 ? Take(text[0]) : Consume(rest_, text);
  }

  void SkipAny(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(characters)));
  }

  /// Returns how many digits it took, or 0 if there were fewer than `fewest`.
  std::size_t TakeNumber(std::size_t fewest, std::size_t most, int& value) {
    std::size_t count = 0;
    int number = 0;
    for (; count < most && count < rest_.size() && IsDigit(rest_[count]); ++count) {
      number = number * 10 + (rest_[count] - '0');
    }
    if (count < fewest) return 0;
    value = number;
    rest_.remove_prefix(count);
    return count;
  }

  /// The digits after a second's decimal mark.
  bool TakeFraction(std::size_t fewest, std::size_t most, std::int32_t& nanos);

  /// `Z`, `GMT`, `UTC`, `+2`, `+02`, `+0200` or `+02:00`.
  bool TakeOffset(std::int32_t& minutes);

  /// The longest of `names` that is there, in any case and with or without its final dot.
  /// Returns its position from 1, or 0.
  int TakeName(std::span<const std::string> names);

 private:
  std::string_view rest_;
  bool lost_digits_ = false;
};

/// A month's name in any of its forms. Returns its number, or 0.
int TakeMonth(TimeScanner& text, const Culture& culture);

/// .NET's reading of a two-digit year.
constexpr int WithCentury(int year) { return year + (year < 50 ? 2000 : 1900); }

/// Turns an hour of the morning (`half` 1) or afternoon (2) into an hour of the day.
inline bool ApplyHalfDay(int half, int& hour) {
  if (hour > 12) return half == 2;
  hour = hour % 12 + (half == 2 ? 12 : 0);
  return true;
}

}  // namespace haul
