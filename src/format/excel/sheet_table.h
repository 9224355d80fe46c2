#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "format/excel/sheet.h"
#include "types/type.h"

namespace haul::excel {

/// A dataset's settings.
struct Settings {
  SheetChoice sheet;
  std::optional<Place> first;  ///< Of the range.
  std::optional<Place> last;
  bool has_header = false;
  std::string null_value;
  bool is_own = false;  ///< haul wrote it: every row counts, and the columns are the known ones.
};

/// Where a sheet's table lies, and its columns.
struct SheetTable {
  static Result<SheetTable> Find(const Sheet& sheet, const Settings& settings, const Schema* known);

  Schema schema;
  std::vector<std::string> warnings;
  std::int64_t first_column = 1;
  std::int64_t last_row = INT64_MAX;

  /// Where its first row of data starts, or where all rows end, and that row's number.
  std::int64_t position = 0;
  std::int64_t number = 1;

  /// How a row's start tag begins. Empty if rows have no numbers, and so cannot be read from
  /// within.
  std::string row_opening;
};

}  // namespace haul::excel
