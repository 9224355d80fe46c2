#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "factory/node.h"

namespace haul {

using Second = std::chrono::sys_seconds;

/// `2026-03-01T06:00:00Z`.
std::string TextOf(Second time);

/// The times at which a trigger fires, or at which its windows meet.
class Recurrence {
 public:
  /// Reads `frequency`, `interval`, `startTime`, `endTime`, `timeZone` and `schedule`.
  static Result<Recurrence> From(const Node& node);

  [[nodiscard]] Second start() const { return start_; }

  /// The first that is later than `time`. Nothing if they have ended.
  [[nodiscard]] std::optional<Second> After(Second time) const;

  /// The same, but that a short month has one on its last day, so that no window is left out.
  [[nodiscard]] std::optional<Second> EdgeAfter(Second time) const;

 private:
  enum class Frequency : std::uint8_t { kMinute, kHour, kDay, kWeek, kMonth };

  /// The `number`th such day of a month: from its end if negative, and each if 0.
  struct Occurrence {
    std::chrono::weekday day;
    int number = 0;
  };

  Result<> ReadSchedule(const Node& schedule);
  [[nodiscard]] Result<Second> ReadTime(const Node& node) const;
  [[nodiscard]] Second AfterByClock(Second time) const;
  [[nodiscard]] std::optional<Second> AfterByCalendar(Second time) const;
  [[nodiscard]] bool IsOn(std::chrono::sys_days day) const;
  [[nodiscard]] bool IsOnDayOfMonth(std::chrono::sys_days day) const;

  // A local time is a Second too, as if its zone were UTC.
  [[nodiscard]] Second Local(Second utc) const;
  [[nodiscard]] Second Universal(Second local) const;

  Frequency frequency_ = Frequency::kDay;
  int interval_ = 1;
  std::string zone_;
  Second start_;
  Second end_ = Second::max();
  std::chrono::sys_days first_day_;  // Local, as all below.
  std::set<int> hours_;
  std::set<int> minutes_;
  std::chrono::seconds second_{};
  std::set<int> month_days_;
  std::vector<Occurrence> week_days_;
};

}  // namespace haul
