#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/timezone.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "database/tsql/cast.h"
#include "database/tsql/duck_text.h"
#include "database/tsql/errors.h"
#include "database/tsql/functions.h"
#include "database/tsql/times.h"

namespace haul::tsql {
namespace {

using enum Base;

struct DatePart {
  std::string_view names;
  std::string_view number;  ///< Of the TIMESTAMP `$0`.
  int months = 0;           ///< Its length, in either.
  std::int64_t micros = 0;
};

constexpr std::int64_t kDay = 86'400'000'000;

// Weeks start on Sunday.
// NOLINTBEGIN(modernize-use-designated-initializers): it is a table.
constexpr auto kParts = std::to_array<DatePart>({
    {" year yy yyyy ", "year($0)", 12},
    {" quarter qq q ", "quarter($0)", 3},
    {" month mm m ", "month($0)", 1},
    {" week wk ww ", "(dayofyear($0) + 12 - dayofweek($0)) // 7", 0, 7 * kDay},
    {" iso_week isowk isoww ", "week($0)"},
    {" day dd d ", "day($0)", 0, kDay},
    {" dayofyear dy y ", "dayofyear($0)", 0, kDay},
    {" weekday dw w ", "dayofweek($0) + 1", 0, kDay},
    {" hour hh ", "hour($0)", 0, kDay / 24},
    {" minute mi n ", "minute($0)", 0, 60'000'000},
    {" second ss s ", "second($0)", 0, 1'000'000},
    {" millisecond ms ", "millisecond($0) % 1000", 0, 1000},
    {" microsecond mcs ", "microsecond($0) % 1000000", 0, 1},
});
// NOLINTEND(modernize-use-designated-initializers)

Result<DatePart> FindPart(const Term& word, bool needs_length) {
  const std::string name = ToLower(word.constant.value_or(""));
  for (const DatePart& part : kParts) {
    const bool has_length = part.months > 0 || part.micros > 0;
    if (part.names.contains(' ' + name + ' ') && (has_length || !needs_length)) return part;
  }
  return Refusal("the date part " + Quote(name));
}

/// Text becomes `for_text`, and a number a datetime.
Result<Term> AsTime(const Term& value, Base for_text) {
  if (value.type.is_temporal()) return value;
  return Cast(value, Plain(value.type.is_text() ? for_text : kDateTime));
}

/// How many starts of the part lie between a long time ago and the TIMESTAMP `$0`.
std::string Boundaries(const DatePart& part) {
  if (part.months > 0) return fmt::format("((year($0) * 12 + month($0) - 1) // {})", part.months);
  // The year 1 starts on a Monday.
  return fmt::format("(({} + {}) // {})", kMicrosSinceYearOne, kDay, part.micros);
}

Result<Term> DateAdd(std::string_view /*name*/, Terms arguments) {
  const DatePart part = HAUL_TRY(FindPart(arguments[0], true));
  const Term count = HAUL_TRY(Cast(arguments[1], Plain(kBigInt)));
  const Term time = HAUL_TRY(AsTime(arguments[2], kDateTime));
  if (time.type.base == kDate && part.months == 0 && part.micros < kDay) {
    return Mistake("DATEADD cannot add a part of a day to a date");
  }
  const std::string span =
      part.months > 0 ? fmt::format("to_months(CAST({} * {} AS INTEGER))", count.sql, part.months)
                      : fmt::format("to_microseconds({} * {})", count.sql, part.micros);
  return TimeFrom(fmt::format("({} + {})", LocalTime(time), span), OffsetOf(time), time.type);
}

Result<Term> DateDiff(std::string_view name, Terms arguments) {
  const std::string boundaries = Boundaries(HAUL_TRY(FindPart(arguments[0], true)));
  std::vector<std::string> counts;
  for (const Term& argument : arguments.subspan(1)) {
    const Term time = HAUL_TRY(AsTime(argument, kDateTimeOffset));
    counts.push_back(
        Fill(boundaries, {time.type.base == kDateTimeOffset ? Comparable(time) : LocalTime(time)}));
  }
  return Typed(Fill("$1 - $0", counts), Plain(name == "datediff" ? kInt : kBigInt));
}

Result<Term> PartOf(std::string_view name, Terms arguments) {
  const DatePart part = HAUL_TRY(FindPart(arguments[0], false));
  const std::string time = LocalTime(HAUL_TRY(AsTime(arguments[1], kDateTime2)));
  if (name == "datepart") return Typed(Fill(part.number, {time}), Plain(kInt));
  std::string_view pattern = part.number;
  if (part.months == 1) pattern = "monthname($0)";
  if (part.names.starts_with(" weekday")) pattern = "dayname($0)";
  return Typed(Fill(pattern, {time}), Plain(kNVarChar).Resized(30));
}

Result<Term> DateTrunc(std::string_view /*name*/, Terms arguments) {
  const DatePart part = HAUL_TRY(FindPart(arguments[0], true));
  const Term time = HAUL_TRY(AsTime(arguments[1], kDateTime2));
  const std::string start =
      part.months > 0
          ? fmt::format("(TIMESTAMP '0001-01-01' + to_months(CAST({} * {} - 12 AS INTEGER)))",
                        Boundaries(part), part.months)
          : fmt::format("(TIMESTAMP '0001-01-01' + to_microseconds({} * {} - {}))",
                        Boundaries(part), part.micros, kDay);
  return TimeFrom(Fill(start, {LocalTime(time)}), OffsetOf(time), time.type);
}

DataType WithOffset(const DataType& type) { return {.base = kDateTimeOffset, .scale = type.scale}; }

Term AtOffset(const std::string& utc, const std::string& minutes, const DataType& type) {
  return TimeFrom(Fill("($0 + to_minutes($1))", {utc, minutes}), minutes, WithOffset(type));
}

Result<Term> SetOffset(std::string_view name, Terms arguments) {
  const Term time = HAUL_TRY(AsTime(arguments[0], kDateTimeOffset));
  const std::string minutes = arguments[1].type.is_text()
                                  ? OffsetIn(arguments[1].sql)
                                  : HAUL_TRY(Cast(arguments[1], Plain(kInt))).sql;
  if (name == "todatetimeoffset") return TimeFrom(LocalTime(time), minutes, WithOffset(time.type));
  return AtOffset(Comparable(HAUL_TRY(Cast(time, WithOffset(time.type)))), minutes, time.type);
}

Result<Term> AtTimeZone(std::string_view /*name*/, Terms arguments) {
  const Term time = HAUL_TRY(AsTime(arguments[0], kDateTime2));
  if (arguments[1].type.is_unknown()) return arguments[1];
  const std::string name = arguments[1].constant.value_or("");
  icu::UnicodeString found;
  UErrorCode status = U_ZERO_ERROR;
  icu::TimeZone::getIDForWindowsID(
      icu::UnicodeString::fromUTF8(EqualsIgnoringCase(name, "utc") ? "UTC" : name), nullptr, found,
      status);
  std::string zone;
  if (found.toUTF8String(zone).empty()) return Refusal("AT TIME ZONE " + Quote(name));
  const std::string shown = fmt::format("timezone({}, timezone('UTC', $0))", DuckText(zone));
  std::string utc = Comparable(time);
  if (time.type.base != kDateTimeOffset) {
    // Of an hour that comes twice, SQL Server takes the first.
    utc = Fill(fmt::format("CASE WHEN {} = $1 THEN $0 ELSE $0 + INTERVAL 1 HOUR END", shown),
               {fmt::format("(timezone('UTC', timezone({}, {})) - INTERVAL 1 HOUR)", DuckText(zone),
                            LocalTime(time)),
                LocalTime(time)});
  }
  return AtOffset(utc, Fill(fmt::format("date_diff('minute', $0, {})", shown), {utc}), time.type);
}

/// Of a time, by a custom format of .NET's.
Result<Term> FormatTime(const Term& time, std::string_view format) {
  static const std::map<std::string_view, std::string_view> kFields = {
      {"yyyy", "%Y"},   {"yy", "%y"},      {"MMMM", "%B"}, {"MMM", "%b"}, {"MM", "%m"},
      {"M", "%-m"},     {"dddd", "%A"},    {"ddd", "%a"},  {"dd", "%d"},  {"d", "%-d"},
      {"HH", "%H"},     {"H", "%-H"},      {"hh", "%I"},   {"h", "%-I"},  {"mm", "%M"},
      {"m", "%-M"},     {"ss", "%S"},      {"s", "%-S"},   {"tt", "%p"},  {"fff", "%g"},
      {"ffffff", "%f"}, {"fffffff", "%f0"}};
  const std::string refused = "FORMAT with " + Quote(format);
  if (format.size() < 2 || time.type.base == kTime) return Refusal(refused);
  std::string pattern;
  while (!format.empty()) {
    std::string_view run = format.substr(0, format.find_first_not_of(format[0]));
    if (const auto field = kFields.find(run); field != kFields.end()) {
      pattern += field->second;
    } else if (std::string_view("yMdHhmstfFgKz%\"'").contains(run[0])) {
      return Refusal(refused);
    } else {
      run = format.substr(0, format[0] == '\\' ? 2 : 1);
      pattern += run.back() == '%' ? "%%" : run.substr(run.size() - 1);
    }
    format.remove_prefix(run.size());
  }
  return Typed(Fill("strftime($0, $1)", {LocalTime(time), DuckText(pattern)}),
               Plain(kNVarChar).Resized(4000));
}

Result<Term> Format(std::string_view /*name*/, Terms arguments) {
  const Term& value = arguments[0];
  if (value.type.is_unknown() || arguments[1].type.is_unknown())
    return Typed("NULL", Plain(kNVarChar));
  const std::string format = arguments[1].constant.value_or("");
  if (value.type.is_temporal()) return FormatTime(value, format);
  if (!value.type.is_integer() || format.empty() ||
      format.find_first_not_of('0') != std::string::npos) {
    return Refusal(fmt::format("FORMAT of {} with {}", value.type.name(), Quote(format)));
  }
  return Typed(Fill(fmt::format("CASE WHEN $0 < 0 THEN '-' ELSE '' END || printf('%0{}d', abs($0))",
                                format.size()),
                    {value.sql}),
               Plain(kNVarChar).Resized(4000));
}

struct Temporal {
  std::string_view name;
  std::size_t arguments;
  Result<Term> (*call)(std::string_view name, Terms arguments);
};

// NOLINTBEGIN(modernize-use-designated-initializers): it is a table.
constexpr auto kTemporals = std::to_array<Temporal>({
    {"dateadd", 3, DateAdd},
    {"datediff", 3, DateDiff},
    {"datediff_big", 3, DateDiff},
    {"datename", 2, PartOf},
    {"datepart", 2, PartOf},
    {"datetrunc", 2, DateTrunc},
    {"at time zone", 2, AtTimeZone},
    {"format", 2, Format},
    {"switchoffset", 2, SetOffset},
    {"todatetimeoffset", 2, SetOffset},
});
// NOLINTEND(modernize-use-designated-initializers)

}  // namespace

bool TakesDatePart(std::string_view name) {
  return name.starts_with("date") && std::ranges::contains(kTemporals, name, &Temporal::name);
}

Called CallTemporal(std::string_view name, Terms arguments) {
  const auto* temporal = std::ranges::find(kTemporals, name, &Temporal::name);
  if (temporal == kTemporals.end() || arguments.size() != temporal->arguments) return std::nullopt;
  return temporal->call(name, arguments);
}

}  // namespace haul::tsql
