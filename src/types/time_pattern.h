#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "types/culture.h"
#include "types/kernel.h"

namespace haul {

struct ClockReading;
class TimeScanner;

/// A .NET format string for dates and times, or for time spans.
class TimePattern {
 public:
  /// Takes custom patterns, and the standard ones of one letter. `kind` is that of the values.
  static Result<TimePattern> Compile(std::string_view pattern, Kind kind,
                                     std::shared_ptr<const Culture> culture);

  /// Makes `K` stand for `Z`, as it does for a .NET DateTime that is known to be in UTC.
  void MarkAsUtc();

  /// The whole text must match. A date that the pattern leaves out is 0001-01-01.
  Verdict Parse(std::string_view text, Moment& moment) const;

  /// Writes at most longest() bytes, into padded memory.
  char* Write(const Moment& moment, char* to) const;

  [[nodiscard]] std::size_t longest() const { return longest_; }

 private:
  struct Token {
    char letter = 0;  // 0 for a literal.
    std::size_t count = 0;
    std::string literal;  // For `F`, the decimal mark that goes when the fraction does.
  };

  Result<> Tokenise(std::string_view pattern);
  void AddLiteral(std::string_view literal);
  Result<> AddField(char letter, std::size_t count);
  bool ParseToken(const Token& token, TimeScanner& text, ClockReading& clock, int& half_day) const;
  char* WriteToken(const Token& token, const ClockReading& clock, char* to) const;

  std::vector<Token> tokens_;
  std::shared_ptr<const Culture> culture_;
  Kind kind_ = Kind::kDateTime;
  bool has_day_number_ = false;
  bool is_utc_ = false;
  std::size_t longest_ = 0;
};

}  // namespace haul
