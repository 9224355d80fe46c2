#include "types/checksum_difference.h"

#include <fmt/format.h>

#include "base/text.h"

namespace haul {

std::string DifferenceOf(const Checksums& written, const Checksums& read, const Schema& schema) {
  if (written.rows != read.rows) {
    return fmt::format("it was given {}, and {} read back", Count(written.rows, "row"), read.rows);
  }
  for (std::size_t i = 0; i < written.columns.size(); ++i) {
    if (written.columns[i] != read.columns[i]) {
      return fmt::format("the column {} reads back with other values", Quote(schema[i].name));
    }
  }
  return written.whole_rows == read.whole_rows
             ? ""
             : "each column has its values, but some stand in other rows";
}

}  // namespace haul
