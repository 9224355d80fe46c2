#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "types/culture.h"
#include "types/kernel.h"
#include "types/time_pattern.h"

namespace haul {

/// Text to a Date, Time, DateTime, DateTimeOffset or TimeSpan. Without a pattern: ISO 8601, or
/// the culture's order of fields.
Kernel TimeParser(Kind to, const std::shared_ptr<const TimePattern>& pattern,
                  const std::shared_ptr<const Culture>& culture);

/// Any of those kinds to text. Without a pattern: ADF's `yyyy-MM-dd HH:mm:ss.fffffff zzz`, or the
/// part of it that the kind has.
Kernel TimeWriter(Kind from, const std::shared_ptr<const TimePattern>& pattern);

/// Reads one date with an optional time and offset, with no pattern.
Verdict ParseDateTime(std::string_view text, const Culture& culture, Moment& moment);

/// Reads `[-][d.]hh:mm:ss[.fffffff]`.
Verdict ParseTimeSpan(std::string_view text, Moment& span);

/// `2026-03-09 17:04:11.5203318`, in UTC.
std::string PlainTimestamp(const Moment& moment);

/// `2026-03-09T17:04:11.5203318Z`.
std::string IsoTimestamp(const Moment& moment);

}  // namespace haul
