#include "database/tsql/times.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "database/tsql/errors.h"

namespace haul::tsql {
namespace {

using enum Base;

/// A style of CONVERT, as strftime has it.
struct Style {
  int number;
  std::string_view date;
  std::string_view time;
  bool has_fraction = false;
};

constexpr std::string_view kClock = "%H:%M:%S";

// `_` is a space that goes where the number after it has two digits.
// NOLINTBEGIN(modernize-use-designated-initializers): it is a table.
constexpr auto kStyles = std::to_array<Style>({
    {0, "%b _%-d %Y", "_%-I:%M%p"},
    {100, "%b _%-d %Y", "_%-I:%M%p"},
    {1, "%m/%d/%y"},
    {101, "%m/%d/%Y"},
    {2, "%y.%m.%d"},
    {102, "%Y.%m.%d"},
    {3, "%d/%m/%y"},
    {103, "%d/%m/%Y"},
    {4, "%d.%m.%y"},
    {104, "%d.%m.%Y"},
    {5, "%d-%m-%y"},
    {105, "%d-%m-%Y"},
    {6, "%d %b %y"},
    {106, "%d %b %Y"},
    {7, "%b %d, %y"},
    {107, "%b %d, %Y"},
    {8, "", kClock},
    {24, "", kClock},
    {108, "", kClock},
    {10, "%m-%d-%y"},
    {110, "%m-%d-%Y"},
    {11, "%y/%m/%d"},
    {111, "%Y/%m/%d"},
    {12, "%y%m%d"},
    {112, "%Y%m%d"},
    {13, "%d %b %Y", kClock, true},
    {113, "%d %b %Y", kClock, true},
    {14, "", kClock, true},
    {114, "", kClock, true},
    {20, "%Y-%m-%d", kClock},
    {120, "%Y-%m-%d", kClock},
    {23, "%Y-%m-%d"},
    {21, "%Y-%m-%d", kClock, true},
    {25, "%Y-%m-%d", kClock, true},
    {121, "%Y-%m-%d", kClock, true},
    {126, "%Y-%m-%d", kClock, true},
    {127, "%Y-%m-%d", kClock, true},
});
// NOLINTEND(modernize-use-designated-initializers)

Result<Style> FindStyle(int number) {
  const auto* found = std::ranges::find(kStyles, number, &Style::number);
  if (found == kStyles.end()) return Refusal(fmt::format("CONVERT with the style {}", number));
  return *found;
}

bool IsOld(const DataType& type) { return type.Is(kSmallDateTime, kDateTime); }

std::string Rounded(const std::string& timestamp, const DataType& type) {
  if (type.base == kDateTime) {  // It has 300 ticks a second, and shows them as milliseconds.
    return Fill(
        "(date_trunc('second', $0) + to_milliseconds(CAST(round(round(microsecond($0) % 1000000 * "
        "3 / 10000) * 10 / 3) AS INTEGER)))",
        {timestamp});
  }
  if (type.base == kDate || type.scale >= 6) return timestamp;
  std::int64_t tick = type.base == kSmallDateTime ? 60'000'000 : 1'000'000;
  for (int i = 0; i < type.scale; ++i) tick /= 10;
  return fmt::format("make_timestamp(({0} + {1}) // {2} * {2} - 62135596800000000)",
                     Fill(kMicrosSinceYearOne, {timestamp}), tick / 2, tick);
}

/// SQL that follows the seconds of the TIMESTAMP `$0`.
std::string FractionOf(const DataType& type, int style) {
  const int digits = IsOld(type) ? 3 : type.scale;
  if (digits == 0) return "";
  const char mark = IsOld(type) && (style % 100 == 13 || style % 100 == 14) ? ':' : '.';
  const std::string fraction = fmt::format("left(strftime($0, '{}%f0'), {})", mark, digits + 1);
  if (style < 126) return " || " + fraction;
  return fmt::format(" || CASE WHEN microsecond($0) % 1000000 = 0 THEN '' ELSE {} END", fraction);
}

}  // namespace

std::string LocalTime(const Term& time) {
  if (time.type.base == kTime) return Fill("(DATE '1900-01-01' + $0)", {time.sql});
  if (time.type.base == kDateTimeOffset) {
    return Fill("(struct_extract($0, 'utc') + to_minutes(struct_extract($0, 'minutes')))",
                {time.sql});
  }
  if (!time.type.is_number()) return Fill("CAST($0 AS TIMESTAMP)", {time.sql});
  return Fill(
      "(TIMESTAMP '1900-01-01' + to_microseconds(CAST(CAST($0 AS DOUBLE) * 86400e6 AS BIGINT)))",
      {time.sql});
}

std::string OffsetOf(const Term& time) {
  return time.type.base == kDateTimeOffset ? Fill("struct_extract($0, 'minutes')", {time.sql})
                                           : "0";
}

Term TimeFrom(const std::string& local, const std::string& offset, const DataType& type) {
  if (type.base != kDateTimeOffset) return Typed(Rounded(local, type), type);
  return Typed(Fill("CASE WHEN $0 IS NOT NULL AND $1 IS NOT NULL THEN {utc: $0 - to_minutes($1), "
                    "minutes: $1} END",
                    {Rounded(local, type), offset}),
               type);
}

Result<Term> TimeFromText(const Term& text, const DataType& type, std::optional<int> style) {
  const std::string_view order = HAUL_TRY(FindStyle(style.value_or(0))).date;
  if (order.starts_with("%y")) return Refusal("CONVERT of a date that starts with a short year");
  const bool is_day_first = order.starts_with("%d");
  const auto part = [&](int group) {
    return fmt::format(
        R"(regexp_extract(upper({}), '^\s*(.*?)[T\s]*(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?\s*(?:[AP]M)?)?\s*(Z|[-+]\d\d:\d\d)?\s*$', {}))",
        "$0", group);
  };
  // A year of two digits lies between 1950 and 2049.
  const std::string date = fmt::format(
      R"(regexp_replace(regexp_replace(regexp_replace({}, '[-/., ]+', ' ', 'g'), '^(\w\w?|[A-Z]+) (\w+) ([0-4]\d)$', '\1 \2 20\3'), '^(\w\w?|[A-Z]+) (\w+) (\d\d)$', '\1 \2 19\3'))",
      part(1));
  const std::string time =
      fmt::format(R"(regexp_replace({}, '(\.\d{{6}})\d+|\s', '\1', 'g'))", part(2));
  const std::string any_form = fmt::format(
      "try_strptime(coalesce(nullif({}, ''), '19000101'), [{}, '%Y%m%d', '%b %d %Y', '%d %b %Y', "
      "'%B %d %Y', '%d %B %Y'])"
      " + (try_strptime(coalesce(nullif({}, ''), '0:00'), ['%H:%M', '%H:%M:%S', '%H:%M:%S.%f', "
      "'%I:%M%p', '%I:%M:%S%p', '%I:%M:%S.%f%p']) - TIMESTAMP '1900-01-01')",
      date, is_day_first ? "'%d %m %Y'" : "'%m %d %Y', '%Y %m %d'", time);
  constexpr std::string_view kUsualForm =
      R"(\d{4}-\d\d-\d\d([ T]([01]\d|2[0-3]):\d\d:\d\d(\.\d+)?)?)";
  const std::string local =
      Fill(fmt::format("CASE WHEN $0 IS NULL THEN NULL WHEN {} AND regexp_full_match($0, '{}') "
                       "THEN TRY_CAST($0 AS TIMESTAMP) ELSE {} END",
                       !is_day_first, kUsualForm, any_form),
           {text.sql});
  return TimeFrom(local, OffsetIn(text.sql), type);
}

Result<std::string> TimeToText(const Term& time, std::optional<int> style) {
  const Base base = time.type.base;
  Style form = HAUL_TRY(FindStyle(style.value_or(IsOld(time.type) ? 0 : 121)));
  if (base == kDate) form.time = "";
  if (base == kTime) form.date = "";
  if (form.date.empty() && form.time.empty()) {
    return Mistake("the style {} does not suit the type {}", form.number, time.type.name());
  }
  std::string_view between = form.number >= 126 ? "T" : " ";
  if (form.date.empty() || form.time.empty()) between = "";
  std::string text = fmt::format("strftime($0, '{}{}{}')", form.date, between, form.time);
  if (text.contains('_'))
    text = fmt::format(R"(replace(regexp_replace({}, '_(\d\d)', '\1', 'g'), '_', ' '))", text);
  if (form.time.empty()) return Fill(text, {LocalTime(time)});
  if (form.has_fraction) text += FractionOf(time.type, form.number);
  if (base != kDateTimeOffset) return Fill('(' + text + ')', {LocalTime(time)});
  if (form.number == 127) return Fill('(' + text + " || 'Z')", {Comparable(time)});
  return Fill(fmt::format("({} || '{}' || $1)", text, form.number == 126 ? "" : " "),
              {LocalTime(time), OffsetText(time)});
}

std::string OffsetText(const Term& time) {
  return Fill(
      "printf('%s%02d:%02d', CASE WHEN $0 < 0 THEN '-' ELSE '+' END, abs($0) // 60, abs($0) % 60)",
      {OffsetOf(time)});
}

std::string OffsetIn(const std::string& text) {
  return Fill(
      "CASE WHEN $0 = '' THEN 0 ELSE CAST(left($0, 3) AS INTEGER) * 60 + CAST(left($0, 1) || "
      "right($0, 2) AS INTEGER) END",
      {Fill(R"(regexp_extract($0, '([-+]\d\d:\d\d)\s*$', 1))", {text})});
}

}  // namespace haul::tsql
