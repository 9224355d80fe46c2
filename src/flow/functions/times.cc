// Dates and timestamps. A flow's own zone is UTC.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "flow/expression/patterned.h"
#include "flow/functions/java/time_text.h"
#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;
using java::Instant;
using java::Zone;
using std::chrono::floor;

Term Now(const FunctionCall& call) {
  const auto start = floor<std::chrono::milliseconds>(call.environment().start());
  return {.sql = fmt::format("epoch_ms({})", start.time_since_epoch().count()),
          .type = {.kind = kTimestamp},
          .is_constant = true};
}

template <Instant (Zone::*Shift)(Instant) const>
Result<Term> InZone(const FunctionCall& call, const Term& time, const Term& zone) {
  if (zone.value == Term::Text("UTC").value) return time;
  HAUL_TRY(TryCompiling<Zone>(zone));
  return CallKernel(
      call.environment(),
      {.name = Shift == &Zone::ToUtc ? "to_utc" : "from_utc", .where = call.Where()}, {time, zone},
      [memo = Memo<Zone>()](Instant instant, std::string_view name) mutable -> Result<Instant> {
        return (HAUL_TRY(memo.Of(name))->*Shift)(instant);
      });
}

constexpr auto kFromUtc = InZone<&Zone::FromUtc>;
constexpr auto kToUtc = InZone<&Zone::ToUtc>;

/// A field of a timestamp, as the clocks of a zone show it.
FunctionEntry::Binding ClockField(std::string_view pattern) {
  return [pattern](FunctionCall& call) -> Result<Term> {
    const Term local = HAUL_TRY(kFromUtc(call, call[0], call[1]));
    return Fill(call.environment(), {.kind = kInteger}, pattern, {local});
  };
}

FunctionEntry::Binding MovingDays(char sign) {
  return [sign](FunctionCall& call) {
    const std::string span = call[0].type.is(kDate) ? call[1].sql : "to_days(" + call[1].sql + ")";
    return call.Yield(call[0].type, fmt::format("({} {} {})", call[0].sql, sign, span));
  };
}

int LastDayOf(const ClockReading& clock) {
  const std::chrono::year_month_day date = clock.Date();
  return static_cast<int>(
      static_cast<unsigned>((date.year() / date.month() / std::chrono::last).day()));
}

/// The last day of a month stays the last, as Microsoft's examples have it.
std::optional<Instant> AddMonths(Instant time, std::int64_t count) {
  ClockReading clock = java::ReadingOf(time);
  const bool is_last = clock.day == LastDayOf(clock);
  const std::int64_t months = clock.year * 12 + clock.month - 1 + count;
  clock.year = FloorDivide(months, 12);
  clock.month = static_cast<int>(months - clock.year * 12) + 1;
  if (is_last || clock.day > LastDayOf(clock)) clock.day = LastDayOf(clock);
  return java::InstantOf(clock);
}

template <int Sign>
Result<Term> MoveMonths(FunctionCall& call) {
  const FlowType type = call[0].type;
  const Term zone = type.is(kDate) ? Term::Text("UTC") : call[2];
  HAUL_TRY(call.Make(0, {.kind = kTimestamp}));
  const Term local = HAUL_TRY(kFromUtc(call, call[0], zone));
  const Term moved = HAUL_TRY(CallKernel(call.environment(), {.name = call.name()},
                                         {local, call[1]}, [](Instant time, std::int32_t count) {
                                           return AddMonths(time, Sign * std::int64_t{count});
                                         }));
  return call.binder().To(HAUL_TRY(kToUtc(call, moved, zone)), type);
}

/// Whole if both are on the same day of their months, or on the last; else in months of 31 days.
double MonthsBetween(Instant later, Instant earlier, bool rounds) {
  const ClockReading a = java::ReadingOf(later);
  const ClockReading b = java::ReadingOf(earlier);
  const auto whole = static_cast<double>((a.year - b.year) * 12 + a.month - b.month);
  if (a.day == b.day || (a.day == LastDayOf(a) && b.day == LastDayOf(b))) return whole;
  const std::int64_t seconds = (a.day - b.day) * kSecondsPerDay + a.SecondOfDay() - b.SecondOfDay();
  const double months = whole + static_cast<double>(seconds) / (31 * kSecondsPerDay);
  return rounds ? std::floor(months * 1e8 + 0.5) / 1e8 : months;
}

void AddFields(FunctionTable& table) {
  using Named = std::pair<std::string_view, std::string_view>;
  for (const auto& [name, field] : std::to_array<Named>({{"year", "year({0})"},
                                                         {"month", "month({0})"},
                                                         {"dayOfMonth", "day({0})"},
                                                         {"dayOfWeek", "dayofweek({0}) + 1"},
                                                         {"dayOfYear", "dayofyear({0})"},
                                                         {"weekOfYear", "week({0})"}})) {
    table.AddSql(name, "time", kInteger, fmt::format("CAST({} AS INTEGER)", field));
  }
  constexpr std::string_view kInZone = "timestamp, string = 'UTC'";
  table.Add("hour", kInZone, ClockField("CAST(hour({0}) AS INTEGER)"));
  table.Add("minute", kInZone, ClockField("CAST(minute({0}) AS INTEGER)"));
  table.Add("second", kInZone, ClockField("CAST(second({0}) AS INTEGER)"));
  table.Add("millisecond", kInZone, ClockField("CAST(millisecond({0}) % 1000 AS INTEGER)"));
  table.Add("fromUTC", kInZone,
            [](FunctionCall& call) { return kFromUtc(call, call[0], call[1]); });
  table.Add("toUTC", kInZone, [](FunctionCall& call) { return kToUtc(call, call[0], call[1]); });
}

}  // namespace

void AddTimes(FunctionTable& table) {
  AddFields(table);
  table.Add("currentTimestamp", "", Now);
  table.Add("currentUTC", "string = 'UTC'",
            [](FunctionCall& call) { return kToUtc(call, Now(call), call[0]); });
  table.Add("currentDate", "string = 'UTC'", [](FunctionCall& call) -> Result<Term> {
    return call.binder().To(HAUL_TRY(kFromUtc(call, Now(call), call[0])), {.kind = kDate});
  });

  table.Add("addDays", "time, integer", MovingDays('+'));
  table.Add("subDays", "time, integer", MovingDays('-'));
  table.Add("addMonths", "time, integer, string = 'UTC'", MoveMonths<1>);
  table.Add("subMonths", "time, integer, string = 'UTC'", MoveMonths<-1>);
  table.AddSql("lastDayOfMonth", "time", kDate, "last_day({0})");
  table.Add("monthsBetween", "timestamp, timestamp, boolean = true, string = 'UTC'",
            [](FunctionCall& call) -> Result<Term> {
              Terms& arguments = call.arguments();
              for (const std::size_t i : {0, 1})
                arguments[i] = HAUL_TRY(kFromUtc(call, call[i], call[3]));
              arguments.pop_back();
              return call.Native(MonthsBetween);
            });

  using std::chrono::milliseconds;
  for (const auto& [name, unit] : std::to_array<std::pair<std::string_view, milliseconds>>(
           {{"weeks", std::chrono::weeks(1)},
            {"days", std::chrono::days(1)},
            {"hours", std::chrono::hours(1)},
            {"minutes", std::chrono::minutes(1)},
            {"seconds", std::chrono::seconds(1)},
            {"milliseconds", milliseconds(1)}})) {
    table.AddSql(name, "long", kLong, fmt::format("({{0}} * {})", unit.count()));
  }
}

}  // namespace haul::flow
