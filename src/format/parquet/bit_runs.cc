#include "format/parquet/bit_runs.h"

#include <array>

#include <limits>

namespace haul::pq {
namespace {

/// Repeats are looked for in blocks of this many values, a multiple of the 8 that are packed
/// together.
constexpr std::size_t kBlock = 32;

void AppendRepeat(std::size_t count, std::uint16_t value, int width, Buffer& out) {
  AppendVarint(count << 1, out);
  out.Push(static_cast<char>(value));
  if (width > 8) out.Push(static_cast<char>(value >> 8));
}

char* PackEight(const std::uint8_t* flags, int /*width*/, char* to) {
  return Put(to, static_cast<char>((Load<std::uint64_t>(flags) * 0x0102040810204080) >> 56));
}

[[gnu::always_inline]] inline char* PackEight(const std::uint16_t* values, int width, char* to) {
  const auto pack_four = [width](std::uint64_t word) {
    word = (word & 0x0000FFFF0000FFFF) | (word & 0xFFFF0000FFFF0000) >> (16 - width);
    return (word & 0xFFFFFFFF) | (word >> 32) << (2 * width);
  };
  const std::uint64_t high = pack_four(Load<std::uint64_t>(values + 4));
  Put(Put(to, pack_four(Load<std::uint64_t>(values)) | high << (4 * width - 1) << 1),
      high >> (64 - 4 * width));
  return to + width;
}

template <typename T>
void AppendPacked(std::span<const T> values, int width, Buffer& out) {
  char* to = out.Room((values.size() / 8 + 1) * static_cast<std::size_t>(width));
  for (; values.size() >= 8; values = values.subspan(8)) to = PackEight(values.data(), width, to);
  if (!values.empty()) {
    std::array<T, 8> last{};
    std::ranges::copy(values, last.begin());
    to = PackEight(last.data(), width, to);
  }
  out.SetEnd(to);
}

template <typename T>
bool IsBlockOf(const T* block, T value) {
  const std::uint64_t repeated = value * (UINT64_MAX / std::numeric_limits<T>::max());
  for (std::size_t i = 0; i < kBlock; i += 8 / sizeof(T)) {
    if (Load<std::uint64_t>(block + i) != repeated) return false;
  }
  return true;
}

template <typename T>
void AppendHybrid(std::span<const T> values, int width, Buffer& out) {
  while (!values.empty()) {
    std::size_t count = 0;
    while (count + kBlock <= values.size() && IsBlockOf(&values[count], values[0])) count += kBlock;
    if (count > 0) {
      while (count < values.size() && values[count] == values[0]) ++count;
      AppendRepeat(count, values[0], width, out);
    } else {
      while (count + kBlock <= values.size() && !IsBlockOf(&values[count], values[count])) {
        count += kBlock;
      }
      if (count + kBlock > values.size()) count = values.size();
      AppendVarint((count + 7) / 8 << 1 | 1, out);
      AppendPacked(values.first(count), width, out);
    }
    values = values.subspan(count);
  }
}

}  // namespace

void AppendVarint(std::size_t value, Buffer& out) {
  for (; value >= 0x80; value >>= 7) out.Push(static_cast<char>(value | 0x80));
  out.Push(static_cast<char>(value));
}

void AppendRuns(std::span<const std::uint8_t> flags, Buffer& out) { AppendHybrid(flags, 1, out); }

void AppendRuns(std::span<const std::uint16_t> values, int width, Buffer& out) {
  AppendHybrid(values, width, out);
}

void AppendOnes(std::size_t count, Buffer& out) { AppendRepeat(count, 1, 1, out); }

void AppendBits(std::span<const std::uint8_t> flags, Buffer& out) { AppendPacked(flags, 1, out); }

}  // namespace haul::pq
