#pragma once

#include <string>

#include "types/checksum.h"

namespace haul {

/// How the rows that were read back differ from those written. Empty if they do not.
std::string DifferenceOf(const Checksums& written, const Checksums& read, const Schema& schema);

}  // namespace haul
