#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.h"

namespace haul::pq {

/// Appends a number seven bits at a time, the lowest first.
void AppendVarint(std::size_t value, Buffer& out);

// Values must be in padded memory, and under 2^`width`.

/// Appends Parquet's hybrid of repeated and bit-packed runs.
void AppendRuns(std::span<const std::uint8_t> flags, Buffer& out);
void AppendRuns(std::span<const std::uint16_t> values, int width, Buffer& out);

/// Appends a run of `count` flags that are all 1.
void AppendOnes(std::size_t count, Buffer& out);

/// Appends flags as bits, the first in the lowest.
void AppendBits(std::span<const std::uint8_t> flags, Buffer& out);

}  // namespace haul::pq
