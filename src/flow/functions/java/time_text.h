#pragma once

// Dates and timestamps from text without a pattern, as Spark casts them.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "flow/functions/java/zone.h"
#include "types/calendar.h"

namespace haul::flow::java {

/// `yyyy`, `yyyy-M` or `yyyy-M-d`; after that and a space or `T`, anything.
std::optional<Day> ParseDate(std::string_view text);

/// The same, then any start of `H:m:s.fraction zone`. Without a zone it is in `zone`.
std::optional<Instant> ParseTimestampIn(std::string_view text, const Zone& zone);
std::optional<Instant> ParseTimestamp(std::string_view text);

/// Since 1970. Nothing outside the years 1 to 9999.
std::optional<Instant> FromMilliseconds(std::int64_t count);

ClockReading ReadingOf(Instant time);
/// Nothing unless it is a real time of the years 1 to 9999.
std::optional<Instant> InstantOf(const ClockReading& clock);

/// Takes `fewest` to `most` digits, up to 9, from the start of `text`.
std::optional<int> TakeDigits(std::string_view& text, std::size_t fewest, std::size_t most);
/// Takes `+h`, `+h:mm` or `-hhmm` from the start of `text`.
std::optional<std::chrono::minutes> TakeOffset(std::string_view& text);

}  // namespace haul::flow::java
