#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "types/calendar.h"
#include "types/culture.h"

namespace haul {

/// What a string means to the date functions: a .NET DateTime, in the years 1 to 9999.
struct Timestamp {
  enum class Unit : std::uint8_t { kSecond, kMinute, kHour, kDay, kWeek, kMonth, kYear };

  /// ISO 8601, or month first. A time with an offset is moved to UTC.
  static Result<Timestamp> Parse(std::string_view text);

  static Timestamp Of(std::chrono::system_clock::time_point time);

  /// Months and years stop at the last day of a shorter month.
  [[nodiscard]] Result<Timestamp> Plus(Int128 count, Unit unit) const;

  [[nodiscard]] Result<std::string> Format(std::string_view format,
                                           const std::shared_ptr<const Culture>& culture) const;

  ClockReading clock;   ///< With no offset.
  bool is_utc = false;  ///< Otherwise its zone is not stated, and it is written without `Z`.
};

}  // namespace haul
