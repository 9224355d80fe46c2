#pragma once

#include <optional>
#include <string_view>

#include "format/excel/row_cursor.h"
#include "format/loose_text.h"

namespace haul::excel {

/// Days from 1899-12-30, where a workbook's count starts for all dates from March 1900, to 1970.
inline constexpr std::int64_t kSerialOf1970 = 25'569;
inline constexpr std::int64_t kFirstRegularSerial = 61;
inline constexpr std::int64_t kSerialAfter9999 = 2'958'466;
inline constexpr std::int64_t kMillisPerDay = 86'400'000;

/// Spells the cells of one column, for the parser that they will meet.
class CellSpeller {
 public:
  CellSpeller(const ColumnRequest& request, bool counts_from_1904)
      : loose_(request), pattern_(request.style.pattern), counts_from_1904_(counts_from_1904) {}

  /// Fails if a number is none.
  Result<std::string_view> Spell(const Cell& cell, Arena& arena) const;

 private:
  [[nodiscard]] std::optional<std::string_view> SpellTime(double serial, Display display,
                                                          Arena& arena) const;
  [[nodiscard]] std::optional<std::string_view> InPattern(const Moment& moment, Arena& arena) const;

  LooseSpelling loose_;
  std::shared_ptr<const TimePattern> pattern_;
  bool counts_from_1904_;
};

}  // namespace haul::excel
