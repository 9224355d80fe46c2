#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace haul {

/// How a .NET culture spells numbers and dates. The host's locale is never consulted.
struct Culture {
  enum class DateOrder : std::uint8_t { kMonthFirst, kDayFirst, kYearFirst };

  /// en-US, which applies when a definition names no culture.
  static const std::shared_ptr<const Culture>& Default();

  /// The culture with a name such as `de-DE`, from ICU as in .NET; null if there is none.
  static std::shared_ptr<const Culture> Named(std::string_view name);

  std::string name;
  bool is_default = false;

  std::string decimal_mark;
  std::string group_mark;
  std::size_t higher_group_size = 3;  ///< Of digit groups before the last: 2 in India.

  DateOrder date_order = DateOrder::kMonthFirst;
  std::string date_separator;
  std::string time_separator;
  std::string short_date_pattern;
  std::array<std::string, 12> months;
  std::array<std::string, 12> months_after_day;  ///< The genitive, where a language has one.
  std::array<std::string, 12> short_months;
  std::array<std::string, 7> days;  ///< From Sunday.
  std::array<std::string, 7> short_days;
  std::array<std::string, 2> half_days;  ///< AM and PM.
};

}  // namespace haul
