#pragma once

#include <nlohmann/json.hpp>

#include <string_view>

#include "base/json.h"
#include "types/column.h"

namespace haul {

/// One of a column's present values, as a Lookup gives it. A number that JSON's would round is
/// text.
Json LookupValue(const Type& type, const Column& column, std::size_t index, ColumnBuffer& scratch);

/// Rows as JSON objects, up to what an activity's output may hold.
class JsonRows {
 public:
  /// `bytes` are those that the output has already.
  explicit JsonRows(std::string_view activity, std::size_t bytes = 0)
      : activity_(activity), bytes_(bytes) {}

  /// Stops once it has `wanted` rows.
  Result<> Add(const Batch& batch, const Schema& schema, std::size_t wanted = SIZE_MAX);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  Json::array_t Take() { return std::move(rows_); }

 private:
  std::string_view activity_;
  std::size_t bytes_;
  Json::array_t rows_;
  ColumnBuffer scratch_;
};

}  // namespace haul
