#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.h"

namespace haul::pq {

/// Numbers the distinct values of a column chunk in the order first seen. `Value` is
/// std::uint64_t, or std::string_view into padded memory.
template <typename Value>
class Dictionary {
 public:
  static constexpr std::size_t kMostEntries = UINT16_MAX;

  Dictionary() { Clear(); }

  void Clear();

  /// Starts to fetch what Encode() will need, for a dictionary that has left the cache.
  void Prefetch(std::span<const Value> values) const;

  /// Writes the number of each value. size() must not be able to pass kMostEntries.
  void Encode(std::span<const Value> values, std::uint16_t* numbers);

  [[nodiscard]] std::size_t size() const { return entries_.size() - 1; }

  /// The value with this number, valid until the next Encode().
  [[nodiscard]] Value operator[](std::size_t number) const;

  [[nodiscard]] std::size_t text_bytes() const { return text_.size(); }

 private:
  /// Words that equal values share. For all but long text, different values never do.
  struct TextKey {
    std::uint64_t head;
    std::uint64_t tail;
    std::uint32_t size;
    std::uint32_t offset;  // In `text_`.
  };
  using Key = std::conditional_t<std::is_integral_v<Value>, Value, TextKey>;

  std::uint16_t Insert(const Value& value, Key key, std::size_t slot);
  void Rehash(int slot_bits);

  Array<std::uint16_t> slots_;  // 0, or a position in `entries_`.
  int slot_bits_ = 0;
  Array<Key> entries_;  // After an unused first one.
  Buffer text_;
};

}  // namespace haul::pq
