#pragma once

// The border with Arrow's codecs, which do all but deflate.

#include <arrow/util/compression.h>

#include "store/compression.h"

namespace haul {

inline std::unique_ptr<arrow::util::Codec> NewArrowCodec(Codec codec, bool is_thorough = false) {
  switch (codec) {
    case Codec::kBzip2:
      return arrow::util::Codec::Create(arrow::Compression::BZ2).ValueOrDie();
    case Codec::kLz4:
      return arrow::util::Codec::Create(arrow::Compression::LZ4_FRAME, is_thorough ? 9 : 1)
          .ValueOrDie();
    case Codec::kZstd:
      return arrow::util::Codec::Create(arrow::Compression::ZSTD, is_thorough ? 9 : 1).ValueOrDie();
    default:
      return arrow::util::Codec::Create(arrow::Compression::SNAPPY).ValueOrDie();
  }
}

/// The libraries take bytes as unsigned.
inline std::uint8_t* Unsigned(char* bytes) { return reinterpret_cast<std::uint8_t*>(bytes); }
inline const std::uint8_t* Unsigned(const char* bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes);
}

/// For input that a library declares mutable and does not change.
inline std::uint8_t* AsInput(std::string_view bytes) {
  return Unsigned(const_cast<char*>(bytes.data()));
}

}  // namespace haul
