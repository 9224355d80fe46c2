#include "copy/work.h"

#include <fmt/format.h>

#include "base/text.h"
#include "copy/unit_stream.h"

namespace haul {

Receipt& Receipt::operator+=(const Receipt& more) {
  bytes_read += more.bytes_read;
  rows_read += more.rows_read;
  rows_kept += more.rows_kept;
  oddities += more.oddities;
  for (const auto& [column, count] : more.truncated_values) truncated_values[column] += count;
  return *this;
}

std::string PlaceOf(const BadRow& row, const ReadFormat& format) {
  return fmt::format("{} {}{}", format.place_name(), row.origin.line,
                     row.column.empty() ? "" : ", column " + Quote(row.column));
}

Result<> RunPass(const Pass& pass, const CopyContext& context, const TakePart& take,
                 const UnitFailure& on_failure) {
  PartPlacer placer(pass, context, take, on_failure);
  return StreamUnits(pass, {.count = pass.plan.units.size()}, std::nullopt, context,
                     std::bind_front(&PartPlacer::Place, &placer));
}

}  // namespace haul
