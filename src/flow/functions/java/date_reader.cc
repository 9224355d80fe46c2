#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include "base/text.h"
#include "flow/functions/java/date_pattern.h"
#include "flow/functions/java/locale.h"
#include "flow/functions/java/time_text.h"

namespace haul::flow::java {
namespace {

using Token = DatePattern::Token;
using Names = std::span<const std::string>;

bool IsNumeric(const Token& token) {
  if (token.letter == 'M' || token.letter == 'L') return token.count < 3;
  return std::string_view("yDduHkKhmsS").contains(token.letter);
}

/// Takes the longest name of any list, in any letter case, and gives its place there.
std::optional<int> TakeName(std::string_view& text, std::initializer_list<Names> lists) {
  std::optional<int> place;
  std::size_t longest = 0;
  for (const Names names : lists) {
    for (const auto& [index, name] : std::views::enumerate(names)) {
      if (name.size() > longest && EqualsIgnoringCase(text.substr(0, name.size()), name)) {
        longest = name.size();
        place = static_cast<int>(index);
      }
    }
  }
  text.remove_prefix(longest);
  return place;
}

/// The fields of one text.
class Fields {
 public:
  Fields(std::string_view text, const Culture& culture) : text_(text), culture_(culture) {}

  /// A number runs as far as its digits, unless another follows at once.
  bool Take(const Token& token, bool abuts) {
    if (token.letter == 0) return Consume(text_, token.literal);
    const std::size_t blanks = std::min(text_.find_first_not_of(" \t"), text_.size());
    if (abuts && (blanks >= token.count || text_.size() < token.count)) return false;
    text_.remove_prefix(blanks);
    if (!IsNumeric(token)) return TakeWord(token);
    const std::size_t before = text_.size();
    const auto number = TakeDigits(text_, 1, abuts ? std::min(token.count - blanks, 9UZ) : 9);
    if (token.letter == 'y') has_short_year_ = token.count <= 2 && before - text_.size() == 2;
    return number && Set(token.letter, *number);
  }

  std::optional<Instant> Resolve(const Zone& zone, Instant now) {
    if (has_short_year_) PlaceYear(ReadingOf(now));
    if (!ResolveDay() || !ResolveHour()) return std::nullopt;
    const std::optional<Instant> local = InstantOf(clock_);
    if (!local) return std::nullopt;
    const unsigned weekday = std::chrono::weekday(Day(clock_.Date())).c_encoding();
    if (weekday_ && day_ && std::cmp_not_equal(*weekday_, weekday)) return std::nullopt;
    return (zone_ ? *zone_ : zone).ToUtc(*local);
  }

 private:
  bool Set(char letter, int number) {
    const auto set = [&](auto& field, int value, int lowest, int highest) {
      field = value;
      return number >= lowest && number <= highest;
    };
    switch (letter) {
      case 'y':
        return set(clock_.year, number, 0, 9999);
      case 'D':
        return set(day_of_year_, number, 1, 366);
      case 'd':
        return set(day_, number, 1, 31);
      case 'u':
        return set(weekday_, number % 7, 1, 7);
      case 'H':
        return set(hour_of_day_, number, 0, 23);
      case 'k':
        return set(hour_of_day_, number % 24, 1, 24);
      case 'K':
        return set(clock_.hour, number, 0, 11);
      case 'h':
        return set(clock_.hour, number % 12, 1, 12);
      case 'm':
        return set(clock_.minute, number, 0, 59);
      case 's':
        return set(clock_.second, number, 0, 59);
      case 'S':
        return set(clock_.nanos, number % 1000 * 1'000'000, 0, 999);
      default:
        return set(month_, number, 1, 12);
    }
  }

  bool TakeWord(const Token& token) {
    switch (token.letter) {
      case 'G':
        return Consume(text_, "AD");
      case 'E':
        weekday_ = TakeName(text_, {culture_.days, culture_.short_days});
        return weekday_.has_value();
      case 'a':
        half_day_ = TakeName(text_, {culture_.half_days});
        return half_day_.has_value();
      case 'M':
      case 'L':
        month_ =
            TakeName(text_, {culture_.months_after_day, culture_.months, culture_.short_months})
                .transform([](int index) { return index + 1; });
        return month_.has_value();
      default:
        return TakeZone();
    }
  }

  bool TakeZone() {
    const std::string_view start = text_;
    while (!text_.empty() && IsLetter(text_.front())) text_.remove_prefix(1);
    if (std::string_view rest = text_; TakeOffset(rest)) text_ = rest;
    const Result<Zone> zone =
        Zone::Compile(FixedZoneFor(start.substr(0, start.size() - text_.size())));
    if (zone) zone_ = *zone;
    return zone.has_value();
  }

  /// In a text, PST and PDT each stand for one offset, whatever the season.
  static std::string_view FixedZoneFor(std::string_view name) {
    constexpr auto kOffsets =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"PST", "-8"},
                                                                      {"PDT", "-7"},
                                                                      {"MST", "-7"},
                                                                      {"MDT", "-6"},
                                                                      {"CST", "-6"},
                                                                      {"CDT", "-5"},
                                                                      {"EST", "-5"},
                                                                      {"EDT", "-4"},
                                                                      {"BST", "+1"},
                                                                      {"CET", "+1"},
                                                                      {"CEST", "+2"},
                                                                      {"EET", "+2"},
                                                                      {"EEST", "+3"}});
    const auto* known = std::ranges::find(kOffsets, name, [](const auto& p) { return p.first; });
    return known == kOffsets.end() ? name : known->second;
  }

  void PlaceYear(const ClockReading& now) {
    const std::int64_t first = now.year - 80;
    clock_.year += first / 100 * 100;
    if (std::tuple(clock_.year, month_.value_or(1), day_.value_or(1)) <=
        std::tuple(first, now.month, now.day)) {
      clock_.year += 100;
    }
  }

  bool ResolveDay() {
    if (day_of_year_) {
      const ClockReading date = ClockReading::OfDay(clock_.Days() + *day_of_year_ - 1);
      clock_.month = date.month;
      clock_.day = date.day;
      return date.year == clock_.year && month_.value_or(date.month) == date.month &&
             day_.value_or(date.day) == date.day;
    }
    clock_.month = month_.value_or(1);
    clock_.day = day_.value_or(1);
    return true;
  }

  bool ResolveHour() {
    clock_.hour = hour_of_day_.value_or(clock_.hour + 12 * half_day_.value_or(0));
    return !half_day_ || *half_day_ == clock_.hour / 12;
  }

  std::string_view text_;
  const Culture& culture_;
  ClockReading clock_{.year = 1970};
  bool has_short_year_ = false;
  std::optional<int> month_;
  std::optional<int> day_;
  std::optional<int> day_of_year_;
  std::optional<int> weekday_;
  std::optional<int> hour_of_day_;
  std::optional<int> half_day_;
  std::optional<Zone> zone_;
};

}  // namespace

Result<DateReader> DateReader::Compile(std::string_view pattern, std::string_view locale) {
  DateReader reader;
  reader.pattern_ = HAUL_TRY(DatePattern::Compile(pattern, locale));
  for (const Token& token : reader.pattern_.tokens) {
    if (!std::string_view("YwWF").contains(token.letter)) continue;
    return Fail({.fault = Fault::kUnsupported,
                 .message = fmt::format("haul cannot read dates by weeks, as the {} in {} asks",
                                        token.letter, Quote(pattern)),
                 .remedy = "The calendar's year is yyyy. With YYYY, Java ignores month and day."});
  }
  return reader;
}

std::optional<Instant> DateReader::Read(std::string_view text, const Zone& zone,
                                        Instant now) const {
  const std::vector<Token>& tokens = pattern_.tokens;
  Fields fields(text, *pattern_.culture);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const bool abuts = i + 1 < tokens.size() && IsNumeric(tokens[i]) && IsNumeric(tokens[i + 1]);
    if (!fields.Take(tokens[i], abuts)) return std::nullopt;
  }
  return fields.Resolve(zone, now);
}

}  // namespace haul::flow::java
