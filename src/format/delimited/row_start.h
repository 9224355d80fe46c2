#pragma once

#include <cstdint>

#include "format/delimited/dialect.h"
#include "store/content.h"

namespace haul::delimited {

/// Guesses where the first row at or after `position` starts, without reading what comes before:
/// at the first line from which rows of `width` fields can be read.
Result<std::int64_t> GuessRowStart(const ByteContent& file, const Dialect& dialect,
                                   std::size_t width, std::int64_t position);

}  // namespace haul::delimited
