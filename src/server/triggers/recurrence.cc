#include "server/triggers/recurrence.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "expr/time_zone.h"

namespace haul {
namespace {

using std::chrono::days;
using std::chrono::floor;
using std::chrono::sys_days;
using std::chrono::year_month_day;

constexpr int kLongestInterval = 1000;

Timestamp StampOf(Second time) {
  return {.clock = ClockReading::Of({.seconds = time.time_since_epoch().count()})};
}

Second SecondOf(const Timestamp& stamp) {
  return Second(std::chrono::seconds(stamp.clock.ToMoment().seconds));
}

std::chrono::months MonthsBetween(const year_month_day& from, const year_month_day& to) {
  return to.year() / to.month() - from.year() / from.month();
}

Result<std::set<int>> NumbersIn(const Node& list, int lowest, int highest) {
  std::set<int> numbers;
  for (const Node& each : HAUL_TRY(list.Elements())) {
    numbers.insert(static_cast<int>(HAUL_TRY(each.IntegerOr(0, lowest, highest))));
  }
  return numbers;
}

Result<std::chrono::weekday> WeekdayIn(const Node& name) {
  return std::chrono::weekday(static_cast<unsigned>(HAUL_TRY(name.Choice(
      {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}))));
}

}  // namespace

std::string TextOf(Second time) { return fmt::format("{:%FT%TZ}", time); }

Result<Recurrence> Recurrence::From(const Node& node) {
  Recurrence rule;
  HAUL_TRY(node["frequency"].RequiredText());
  rule.frequency_ = static_cast<Frequency>(
      HAUL_TRY(node["frequency"].Choice({"Minute", "Hour", "Day", "Week", "Month"})));
  const bool is_by_clock = rule.frequency_ < Frequency::kDay;
  rule.interval_ = static_cast<int>(
      HAUL_TRY(node["interval"].IntegerOr(1, 1, is_by_clock ? INT32_MAX : kLongestInterval)));
  rule.zone_ = HAUL_TRY(node["timeZone"].TextOr("UTC"));
  HAUL_TRY(Within(node["timeZone"].where(), FromUtc(StampOf({}), rule.zone_)));
  rule.start_ = HAUL_TRY(rule.ReadTime(node["startTime"]));
  if (node["endTime"].IsSet()) rule.end_ = HAUL_TRY(rule.ReadTime(node["endTime"]));
  HAUL_TRY(rule.ReadSchedule(node["schedule"]));
  return rule;
}

Result<Second> Recurrence::ReadTime(const Node& node) const {
  const std::string text = HAUL_TRY(node.RequiredText());
  const Timestamp time = HAUL_TRY(Within(node.where(), Timestamp::Parse(text)));
  return time.is_utc ? SecondOf(time) : Universal(SecondOf(time));
}

Result<> Recurrence::ReadSchedule(const Node& schedule) {
  Properties allowed;
  if (frequency_ >= Frequency::kHour) allowed.used = {"minutes", "hours"};
  if (frequency_ == Frequency::kWeek) allowed.used.emplace_back("weekDays");
  if (frequency_ == Frequency::kMonth)
    allowed = allowed + Properties{.used = {"monthDays", "monthlyOccurrences"}};
  for (const std::string_view key :
       {"minutes", "hours", "weekDays", "monthDays", "monthlyOccurrences"}) {
    if (!std::ranges::contains(allowed.used, key)) allowed.unsupported.push_back(key);
  }
  HAUL_TRY(schedule.Check(allowed));
  minutes_ = HAUL_TRY(NumbersIn(schedule["minutes"], 0, 59));
  hours_ = HAUL_TRY(NumbersIn(schedule["hours"], 0, 23));
  month_days_ = HAUL_TRY(NumbersIn(schedule["monthDays"], -31, 31));
  for (const Node& name : HAUL_TRY(schedule["weekDays"].Elements()))
    week_days_.emplace_back(HAUL_TRY(WeekdayIn(name)));
  for (const Node& each : HAUL_TRY(schedule["monthlyOccurrences"].Elements())) {
    week_days_.emplace_back(HAUL_TRY(WeekdayIn(each["day"]))).number =
        static_cast<int>(HAUL_TRY(each["occurrence"].IntegerOr(0, -5, 5)));
  }
  // What it leaves open is as in the start.
  const Second first = Local(start_);
  first_day_ = floor<days>(first);
  const std::chrono::hh_mm_ss time(first - first_day_);
  if (minutes_.empty()) {
    minutes_ = {static_cast<int>(time.minutes().count())};
    second_ = time.seconds();
  }
  if (hours_.empty() && frequency_ > Frequency::kHour)
    hours_ = {static_cast<int>(time.hours().count())};
  if (week_days_.empty() && frequency_ == Frequency::kWeek) week_days_.emplace_back(first_day_);
  if (week_days_.empty() && month_days_.empty()) {
    month_days_ = {static_cast<int>(static_cast<unsigned>(year_month_day(first_day_).day()))};
  }
  return {};
}

Second Recurrence::Local(Second utc) const {
  return FromUtc(StampOf(utc), zone_).transform(SecondOf).value_or(utc);
}

/// A time that the clocks skip comes as much later as they jump.
Second Recurrence::Universal(Second local) const {
  if (const Result<Timestamp> utc = ToUtc(StampOf(local), zone_)) return SecondOf(*utc);
  const Second before = local - days(2);
  return local - (Local(before) - before);
}

std::optional<Second> Recurrence::After(Second time) const {
  time = std::max(time, start_ - std::chrono::seconds(1));
  const std::optional<Second> next =
      frequency_ < Frequency::kDay ? AfterByClock(time) : AfterByCalendar(time);
  return next && *next <= end_ && *next != Second::max() ? next : std::nullopt;
}

std::optional<Second> Recurrence::EdgeAfter(Second time) const {
  if (frequency_ != Frequency::kMonth) return After(time);
  for (int months = 0;; months += interval_) {
    const Result<Second> edge =
        StampOf(start_).Plus(months, Timestamp::Unit::kMonth).transform(SecondOf);
    if (!edge || *edge > end_) return std::nullopt;
    if (*edge > time) return *edge;
  }
}

/// Daylight saving does not move these.
Second Recurrence::AfterByClock(Second time) const {
  if (frequency_ == Frequency::kMinute) {
    const std::chrono::seconds period = std::chrono::minutes(interval_);
    return start_ + (FloorDivide((time - start_).count(), period.count()) + 1) * period;
  }
  const std::chrono::hours period(interval_);
  const Second first = start_ - (Local(start_) - floor<std::chrono::hours>(Local(start_)));
  Second hour = first + (time - first) / period * period;
  for (int tries = 0; tries <= kLongestInterval; ++tries, hour += period) {
    const Second local = Local(hour);
    const auto of_day =
        static_cast<int>(floor<std::chrono::hours>(local - floor<days>(local)).count());
    if (!hours_.empty() && !hours_.contains(of_day)) continue;
    for (const int minute : minutes_) {
      if (const Second next = hour + std::chrono::minutes(minute) + second_; next > time)
        return next;
    }
  }
  return Second::max();
}

std::optional<Second> Recurrence::AfterByCalendar(Second time) const {
  const sys_days from = floor<days>(Local(time));
  // The 29th of February can be eight years away.
  for (sys_days day = from; day < from + days(8 * 366 + 31 * interval_); day += days(1)) {
    if (!IsOn(day)) continue;
    for (const int hour : hours_) {
      for (const int minute : minutes_) {
        const Second next =
            Universal(day + std::chrono::hours(hour) + std::chrono::minutes(minute) + second_);
        if (next > time) return next;
      }
    }
  }
  return std::nullopt;
}

bool Recurrence::IsOn(sys_days day) const {
  if (frequency_ == Frequency::kDay) return (day - first_day_).count() % interval_ == 0;
  if (frequency_ == Frequency::kMonth) {
    return MonthsBetween(first_day_, day).count() % interval_ == 0 && IsOnDayOfMonth(day);
  }
  const sys_days first_sunday =
      first_day_ - (std::chrono::weekday(first_day_) - std::chrono::Sunday);
  return floor<std::chrono::weeks>(day - first_sunday).count() % interval_ == 0 &&
         std::ranges::contains(week_days_, std::chrono::weekday(day), &Occurrence::day);
}

bool Recurrence::IsOnDayOfMonth(sys_days day) const {
  const year_month_day date(day);
  const auto from_start = static_cast<int>(static_cast<unsigned>(date.day()));
  const auto from_end =
      static_cast<int>((day - sys_days(date.year() / date.month() / std::chrono::last)).count()) -
      1;
  return month_days_.contains(from_start) || month_days_.contains(from_end) ||
         std::ranges::any_of(week_days_, [&](const Occurrence& each) {
           return each.day == std::chrono::weekday(day) &&
                  (each.number == 0 || each.number == (from_start + 6) / 7 ||
                   each.number == (from_end - 6) / 7);
         });
}

}  // namespace haul
