#include "database/recast.h"

#include <fmt/format.h>

#include "base/text.h"

namespace haul {

Recast::Recast(std::string column, Type from, Type to, const TextStyle& style)
    : column_(std::move(column)), from_(std::move(from)), to_(std::move(to)) {
  for (Kernel& kernel : FindConversion(from_, to_, style).value_or(std::vector<Kernel>())) {
    steps_.emplace_back(std::move(kernel), ColumnBuffer());
  }
}

Result<Column> Recast::operator()(const Column& from) {
  Column column = from;
  std::vector<Flaw> flaws;
  for (auto& [kernel, buffer] : steps_) {
    kernel(column, buffer, flaws);
    column.data = buffer.values.data();
    column.nested = nullptr;
    if (flaws.empty()) continue;
    ColumnBuffer scratch;
    return Fail(
        {.fault = Fault::kBadData,
         .code = "SqlDataTypeNotSupported",
         .where = "column " + Quote(column_),
         .message = fmt::format("{} does not fit {}",
                                Quote(ValueText(from_, from, flaws[0].index, scratch)), to_.Name()),
         .remedy = "Cast the column to text in a query."});
  }
  return column;
}

}  // namespace haul
