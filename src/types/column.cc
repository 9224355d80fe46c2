#include "types/column.h"

#include <arrow/array/array_base.h>

#include <numeric>

namespace haul {

Column ConstantColumn::View(std::size_t rows) {
  if (rows > present_.size()) {
    std::fill_n(present_.Resize(rows), rows, is_null_ ? 0 : 1);
    std::fill_n(values_.Resize(rows), rows, haul::View(text_));
  }
  return {.present = {present_.data(), rows}, .data = values_.data(), .count = is_null_ ? 0 : rows};
}

void SplitOff(std::size_t rows, const Schema& schema, Batch& rest, Batch& head) {
  head.rows = rows;
  head.columns.resize(schema.size());
  rest.rows -= rows;
  for (std::size_t i = 0; i < schema.size(); ++i) {
    Column& from = rest.columns[i];
    Column& to = head.columns[i];
    to = {.present = from.present.first(rows), .data = from.data, .count = rows};
    if (from.has_nulls()) to.count = std::reduce(to.present.begin(), to.present.end(), 0UZ);
    from.present = from.present.subspan(rows);
    from.count -= to.count;
    from.data = static_cast<const char*>(from.data) + to.count * schema[i].type.value_size();
    if (from.nested) {
      to.nested = from.nested->Slice(0, static_cast<std::int64_t>(rows));
      from.nested = from.nested->Slice(static_cast<std::int64_t>(rows));
    }
  }
}

}  // namespace haul
