#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "database/duck/c_api.h"

namespace haul::flow {

/// The most rows in a Chunk.
inline constexpr std::size_t kChunkRows = 2048;

/// How a VARCHAR or BLOB lies in a Vector: a short one in place, else its start and its address.
struct VectorText {
  static constexpr std::size_t kInPlace = 12;

  std::uint32_t size;
  std::array<char, kInPlace> bytes;

  [[nodiscard]] std::string_view View() const {
    const char* start = bytes.data();
    if (size > kInPlace) std::memcpy(static_cast<void*>(&start), start + 4, sizeof start);
    return {start, size};
  }
};

/// How a list or map lies in a Vector: its part of Elements().
struct VectorList {
  std::uint64_t offset;
  std::uint64_t length;
};

/// A view of one column of a Chunk, with a slot for every row.
///
/// A DATE is 32 bits of days, and a TIMESTAMP 64 bits of microseconds. A DECIMAL is unscaled, in
/// 16, 32, 64 or 128 bits for up to 4, 9, 18 or 38 digits. 128 bits may be aligned to only 64.
class Vector {
 public:
  explicit Vector(duck::Handle handle)
      : handle_(handle),
        data_(duck::Calls().vector_get_data(handle)),
        validity_(duck::Calls().vector_get_validity(handle)) {}

  template <typename T>
  [[nodiscard]] T* values() const {
    return static_cast<T*>(data_);
  }

  [[nodiscard]] bool may_have_nulls() const { return validity_ != nullptr; }
  [[nodiscard]] bool IsNull(std::size_t row) const {
    return validity_ != nullptr && ((validity_[row / 64] >> (row % 64)) & 1U) == 0;
  }

  /// The members of a NULL structure must be set to NULL too.
  void SetNull(std::size_t row) {
    if (validity_ == nullptr) {
      duck::Calls().vector_ensure_validity_writable(handle_);
      validity_ = duck::Calls().vector_get_validity(handle_);
    }
    validity_[row / 64] &= ~(std::uint64_t{1} << (row % 64));
  }

  [[nodiscard]] std::string_view Text(std::size_t row) const {
    return values<VectorText>()[row].View();
  }

  /// Copies `text`, which for a VARCHAR must be UTF-8.
  void SetText(std::size_t row, std::string_view text) {
    duck::Calls().unsafe_vector_assign_string_element_len(handle_, row, text.data(), text.size());
  }

  /// Of all its lists, end to end. A map's are structures of a key and a value.
  [[nodiscard]] Vector Elements() const {
    return Vector(duck::Calls().list_vector_get_child(handle_));
  }

  /// Makes `row` a list of `length` new elements, and returns the place of the first in Elements().
  /// Earlier views of those are no longer valid.
  std::size_t SetList(std::size_t row, std::size_t length) {
    const std::size_t offset = duck::Calls().list_vector_get_size(handle_);
    duck::Calls().list_vector_reserve(handle_, offset + length);
    duck::Calls().list_vector_set_size(handle_, offset + length);
    values<VectorList>()[row] = {.offset = offset, .length = length};
    return offset;
  }

  [[nodiscard]] Vector Member(std::size_t index) const {
    return Vector(duck::Calls().struct_vector_get_child(handle_, index));
  }

 private:
  duck::Handle handle_;
  void* data_;
  std::uint64_t* validity_;
};

/// A view of some rows in DuckDB's memory.
class Chunk {
 public:
  explicit Chunk(duck::Handle handle) : handle_(handle) {}

  [[nodiscard]] std::size_t rows() const { return duck::Calls().data_chunk_get_size(handle_); }
  [[nodiscard]] std::size_t columns() const {
    return duck::Calls().data_chunk_get_column_count(handle_);
  }
  Vector operator[](std::size_t column) const {
    return Vector(duck::Calls().data_chunk_get_vector(handle_, column));
  }

 private:
  friend class HeldChunk;

  duck::Handle handle_;
};

}  // namespace haul::flow
