#pragma once

#include "types/kernel.h"

namespace haul {

/// Byte arrays are Base64 in text.
Kernel Base64Parser();
Kernel Base64Writer();

/// 32 hexadecimal digits, with or without hyphens, braces or parentheses. The 16 bytes are in the
/// order written, never in the mixed-endian order of Windows.
Kernel GuidParser();
Kernel GuidWriter();

/// Parquet's months, days and milliseconds, as an ISO 8601 duration such as `P14M3DT0.500S`.
Kernel IntervalWriter();

}  // namespace haul
