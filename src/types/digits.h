#pragma once

// Decimal digits, eight at a time in a 64-bit word. All memory here must be padded.

#include <array>
#include <bit>
#include <cstdint>

#include "base/buffer.h"
#include "types/type.h"

namespace haul {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::uint64_t kEightZeros = 0x3030303030303030;

inline constexpr auto kPowersOfTen = [] {
  std::array<Int128, 39> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

/// The high bit of each byte of `word` that is not a digit's value, 0 to 9.
inline std::uint64_t NonDigits(std::uint64_t word) {
  return (((word & 0x7F7F7F7F7F7F7F7F) + 0x7676767676767676) | word) & 0x8080808080808080;
}

/// The number that eight digit values spell, the first in the lowest byte.
inline std::uint64_t JoinDigits(std::uint64_t word) {
  word = (word * 2561) >> 8;                                    // Pairs: 10 a + b.
  word = ((word & 0x00FF00FF00FF00FF) * 6553601) >> 16;         // Fours: 100 a + b.
  return ((word & 0x0000FFFF0000FFFF) * 42949672960001) >> 32;  // All eight: 10000 a + b.
}

/// The values of the 1 to 8 characters at `text`, after as many zeros as fill the word.
inline std::uint64_t LoadDigits(const char* text, std::size_t count) {
  return (Load<std::uint64_t>(text) ^ kEightZeros) << (64 - 8 * count);
}

/// Reads exactly `count` digits, 1 to 16. False if there is anything else among them.
inline bool ReadDigits(const char* text, std::size_t count, std::uint64_t& value) {
  if (count <= 8) {
    const std::uint64_t word = LoadDigits(text, count);
    value = JoinDigits(word);
    return NonDigits(word) == 0;
  }
  const std::uint64_t high = LoadDigits(text, count - 8);
  const std::uint64_t low = LoadDigits(text + count - 8, 8);
  value = JoinDigits(high) * 100'000'000 + JoinDigits(low);
  return (NonDigits(high) | NonDigits(low)) == 0;
}

/// The eight digit values of a number under 10^8: the reverse of JoinDigits.
inline std::uint64_t SplitDigits(std::uint64_t value) {
  const std::uint64_t fours = (value / 10'000) | ((value % 10'000) << 32);
  const std::uint64_t hundreds = ((fours * 10'486) >> 20) & 0x0000007F0000007F;
  const std::uint64_t pairs = hundreds | ((fours - hundreds * 100) << 16);
  const std::uint64_t tens = ((pairs * 103) >> 10) & 0x000F000F000F000F;
  return tens | ((pairs - tens * 10) << 8);
}

/// Writes the last `count` digits, 1 to 8, of a number under 10^8.
inline char* WriteFixedDigits(std::uint64_t value, std::size_t count, char* to) {
  Put(to, (SplitDigits(value) | kEightZeros) >> (64 - 8 * count));
  return to + count;
}

/// Writes a number under 10^8 with at least `fewest` digits, 1 to 8.
inline char* WriteShortDigits(std::uint64_t value, std::size_t fewest, char* to) {
  const std::uint64_t word = SplitDigits(value);
  const int zeros = std::countr_zero(word | (1ULL << (64 - 8 * fewest))) & ~7;
  Put(to, (word | kEightZeros) >> zeros);
  return to + 8 - zeros / 8;
}

/// Writes any unsigned number with at least `fewest` digits.
template <typename Unsigned>
char* WriteLongDigits(Unsigned value, std::size_t fewest, char* to) {
  constexpr std::uint64_t kGroup = 100'000'000;
  if (value < kGroup && fewest <= 8) {
    return WriteShortDigits(static_cast<std::uint64_t>(value), fewest, to);
  }
  to = WriteLongDigits(value / kGroup, fewest > 8 ? fewest - 8 : 1, to);
  return WriteFixedDigits(static_cast<std::uint64_t>(value % kGroup), 8, to);
}

template <typename Unsigned>
char* WriteDigits(Unsigned value, std::size_t fewest, char* to) {
  if (value >= 100'000'000 || fewest > 8) return WriteLongDigits(value, fewest, to);
  return WriteShortDigits(static_cast<std::uint64_t>(value), fewest, to);
}

}  // namespace haul
