#pragma once

// Avro's binary encoding, and the file around its blocks.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "store/compression.h"

namespace haul::avro {

inline constexpr std::string_view kMagic = "Obj\1";
inline constexpr std::size_t kMarkerSize = 16;
inline constexpr std::size_t kLongestLong = 10;
inline constexpr std::size_t kMaxBlockBytes = 256 << 20;

/// Takes values off the front of some bytes. Past their end it gives nothing, and is broken.
class Input {
 public:
  explicit Input(std::string_view bytes = {}) : rest_(bytes) {}

  std::int64_t Long() {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < std::min(rest_.size(), kLongestLong); ++i) {
      bits |= static_cast<std::uint64_t>(rest_[i] & 0x7F) << (7 * i);
      if ((rest_[i] & 0x80) != 0) continue;
      rest_.remove_prefix(i + 1);
      return static_cast<std::int64_t>((bits >> 1) ^ (0 - (bits & 1)));
    }
    Break();
    return 0;
  }

  std::string_view Fixed(std::size_t size) {
    if (size > rest_.size()) Break();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view Bytes() { return Fixed(static_cast<std::size_t>(Long())); }

  /// How many items the next run of an array or map has; 0 after the last.
  std::uint64_t Run() {
    const std::int64_t count = Long();
    if (count >= 0) return static_cast<std::uint64_t>(count);
    Long();  // Its size.
    return 0 - static_cast<std::uint64_t>(count);
  }

  void Break() {
    is_broken_ = true;
    rest_ = {};
  }

  [[nodiscard]] bool is_broken() const { return is_broken_; }
  [[nodiscard]] std::size_t left() const { return rest_.size(); }

 private:
  std::string_view rest_;
  bool is_broken_ = false;
};

inline char* WriteLong(std::int64_t value, char* to) {
  auto bits = static_cast<std::uint64_t>(value) << 1 ^ (value < 0 ? UINT64_MAX : 0);
  for (; bits >= 0x80; bits >>= 7) *to++ = static_cast<char>(bits | 0x80);
  return Put(to, static_cast<char>(bits));
}

inline char* WriteBytes(std::string_view bytes, char* to) {
  return std::ranges::copy(bytes, WriteLong(std::ssize(bytes), to)).out;
}

struct Header {
  static Result<Header> Read(const ByteContent& file);

  /// As it stands at the start of a file, up to the marker.
  [[nodiscard]] std::string Bytes() const;

  std::string schema;
  Codec codec = Codec::kNone;
  std::string marker;  ///< It follows the header and each block.
  std::int64_t size = 0;
};

Result<Buffer> CompressBlock(Buffer plain, Codec codec);
Result<Buffer> DecompressBlock(Buffer stored, Codec codec);

std::unexpected<Error> Invalid(std::string message);

}  // namespace haul::avro
