#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "types/type.h"

namespace arrow {
class Array;
}

namespace haul {

/// One column of a batch: a view of memory that its producer owns and reuses.
///
/// Only the values that are not NULL are stored, side by side, so kernels never test for NULL.
/// Text points into whatever buffer it came from. Flags, values and text are all padded.
struct Column {
  std::span<const std::uint8_t> present;  ///< For each row: 1, or 0 if it is NULL.
  const void* data = nullptr;
  std::size_t count = 0;                 ///< Of values that are present.
  std::shared_ptr<arrow::Array> nested;  ///< In place of `data`; one slot for each row.

  template <typename T>
  [[nodiscard]] std::span<const T> values() const {
    return {static_cast<const T*>(data), count};
  }

  [[nodiscard]] bool has_nulls() const { return count != present.size(); }
};

/// The memory behind a Column.
struct ColumnBuffer {
  Array<std::uint8_t> present;
  Buffer values;
  Arena text;

  /// Forgets the last batch's values, and returns room for `count` new ones.
  template <typename T>
  T* Start(std::size_t count) {
    text.Reset();
    values.Clear();
    return reinterpret_cast<T*>(values.Room(count * sizeof(T)));
  }

  [[nodiscard]] Column View(std::size_t count) const {
    return {.present = present, .data = values.data(), .count = count};
  }
};

/// A column of text with the same value, or NULL, in every row.
class ConstantColumn {
 public:
  explicit ConstantColumn(std::optional<std::string_view> value)
      : text_(BufferOf(value.value_or(""))), is_null_(!value) {}

  Column View(std::size_t rows);

 private:
  Buffer text_;
  bool is_null_;
  Array<std::uint8_t> present_;
  Array<std::string_view> values_;
};

/// Rows that fit in a core's cache, valid until their producer is asked for more.
struct Batch {
  std::size_t rows = 0;
  std::vector<Column> columns;
};

/// Removes the first `rows` rows from `rest`, and puts them in `head`.
void SplitOff(std::size_t rows, const Schema& schema, Batch& rest, Batch& head);

}  // namespace haul
