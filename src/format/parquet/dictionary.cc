#include "format/parquet/dictionary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <ranges>

namespace haul::pq {
namespace {

using Text = std::string_view;

constexpr int kFewestSlotBits = 10;

/// So sparse that a lookup seldom meets another value, and so seldom a wrong guess of a branch.
constexpr std::size_t kSlotsPerEntry = 8;

constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
constexpr std::size_t kLongestShortText = 16;

// Sixteen bytes of ones and sixteen of zeros: a load from the right place masks any short text.
constexpr std::array<std::uint64_t, 4> kOnesThenZeros = {UINT64_MAX, UINT64_MAX, 0, 0};

std::uint64_t Mix(std::uint64_t word) { return (word ^ word >> 32) * kGoldenRatio; }

/// Numbers that are close get slots that are close: they never collide, and share cache lines.
std::size_t SlotOf(std::uint64_t word, int slot_bits) {
  return (word + (((word >> slot_bits) * kGoldenRatio) >> (64 - slot_bits))) &
         ((1UZ << slot_bits) - 1);
}

template <typename TextKey>
std::size_t SlotOf(const TextKey& key, int slot_bits) {
  return Mix(key.head * kGoldenRatio + key.tail * std::uint64_t{XXH_PRIME64_2} + key.size) >>
         (64 - slot_bits);
}

/// An odd step visits every slot. A long one soon leaves a run of close numbers.
std::size_t NextSlot(std::size_t slot, int slot_bits) {
  return (slot + ((kGoldenRatio >> (64 - slot_bits)) | 1)) & ((1UZ << slot_bits) - 1);
}

template <typename Key>
Key KeyOf(std::uint64_t word) {
  return word;
}

template <typename Key>
Key KeyOf(Text text) {
  const auto size = static_cast<std::uint32_t>(text.size());
  if (size > kLongestShortText) return {.head = XXH3_64bits(text.data(), size), .size = size};
  const char* mask =
      reinterpret_cast<const char*>(kOnesThenZeros.data()) + kLongestShortText - size;
  return {.head = Load<std::uint64_t>(text.data()) & Load<std::uint64_t>(mask),
          .tail = Load<std::uint64_t>(text.data() + 8) & Load<std::uint64_t>(mask + 8),
          .size = size};
}

bool Matches(std::uint64_t entry, std::uint64_t key, std::uint64_t /*value*/,
             const Buffer& /*text*/) {
  return entry == key;
}

template <typename TextKey>
bool Matches(const TextKey& entry, const TextKey& key, Text value, const Buffer& text) {
  return ((entry.head ^ key.head) | (entry.tail ^ key.tail) | (entry.size ^ key.size)) == 0 &&
         (key.size <= kLongestShortText || value == Text(text.data() + entry.offset, entry.size));
}

}  // namespace

template <typename Value>
void Dictionary<Value>::Clear() {
  entries_.Resize(1)[0] = {};
  text_.Clear();
  Rehash(std::max(kFewestSlotBits, slot_bits_ - 1));
}

template <typename Value>
void Dictionary<Value>::Prefetch(std::span<const Value> values) const {
  constexpr std::size_t kAtOnce = 64;
  constexpr std::size_t kFewEntries = 32;  // Whose lines the first values fetch anyway.
  if (size() < kFewEntries) return;
  std::array<const std::uint16_t*, kAtOnce> slots{};
  for (const auto some : std::views::chunk(values, kAtOnce)) {
    for (std::size_t i = 0; const Value& value : some) {
      __builtin_prefetch(slots[i++] = &slots_[SlotOf(KeyOf<Key>(value), slot_bits_)]);
    }
    for (const std::uint16_t* slot : std::span(slots).first(some.size()))
      __builtin_prefetch(&entries_[*slot]);
  }
}

template <typename Value>
void Dictionary<Value>::Encode(std::span<const Value> values, std::uint16_t* numbers) {
  const std::uint16_t* slots = slots_.data();
  const Key* entries = entries_.data();
  int slot_bits = slot_bits_;
  for (const Value& value : values) {
    const Key key = KeyOf<Key>(value);
    std::size_t slot = SlotOf(key, slot_bits);
    std::uint16_t position = slots[slot];
    while (position == 0 || !Matches(entries[position], key, value, text_)) [[unlikely]] {
      if (position == 0) {
        position = Insert(value, key, slot);
        slots = slots_.data();
        entries = entries_.data();
        slot_bits = slot_bits_;
        break;
      }
      slot = NextSlot(slot, slot_bits);
      position = slots[slot];
    }
    *numbers++ = position - 1;
  }
}

template <typename Value>
Value Dictionary<Value>::operator[](std::size_t number) const {
  const Key& key = entries_[number + 1];
  if constexpr (std::is_integral_v<Value>) {
    return key;
  } else {
    return {text_.data() + key.offset, key.size};
  }
}

template <typename Value>
std::uint16_t Dictionary<Value>::Insert(const Value& value, Key key, std::size_t slot) {
  if constexpr (!std::is_integral_v<Value>) {
    key.offset = static_cast<std::uint32_t>(text_.size());
    text_.SetEnd(CopyPadded(value, text_.Room(value.size())));
  }
  const auto position = static_cast<std::uint16_t>(entries_.size());
  entries_.Push(key);
  slots_[slot] = position;
  if (entries_.size() * kSlotsPerEntry > slots_.size()) Rehash(slot_bits_ + 2);
  return position;
}

template <typename Value>
void Dictionary<Value>::Rehash(int slot_bits) {
  slot_bits_ = slot_bits;
  slots_.Clear();
  std::fill_n(slots_.Resize(1UZ << slot_bits), 1UZ << slot_bits, 0);
  for (std::size_t position = 1; position < entries_.size(); ++position) {
    std::size_t slot = SlotOf(entries_[position], slot_bits);
    while (slots_[slot] != 0) slot = NextSlot(slot, slot_bits);
    slots_[slot] = static_cast<std::uint16_t>(position);
  }
}

template class Dictionary<std::uint64_t>;
template class Dictionary<Text>;

}  // namespace haul::pq
