#pragma once

// A zone has its Windows name, in any letter case: `UTC`, `W. Europe Standard Time`.

#include <string_view>

#include "expr/timestamp.h"

namespace haul {

Result<Timestamp> FromUtc(const Timestamp& utc, std::string_view zone_name);

/// A time that the clocks show twice is read as the later, and one that they skip is an error.
Result<Timestamp> ToUtc(const Timestamp& local, std::string_view zone_name);

}  // namespace haul
