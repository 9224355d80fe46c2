#pragma once

// SQL for dates and times.

#include <optional>
#include <string>

#include "base/error.h"
#include "database/tsql/term.h"

namespace haul::tsql {

/// Of a TIMESTAMP `$0`. Being never negative, it rounds down when it is divided.
inline constexpr std::string_view kMicrosSinceYearOne = "(epoch_us($0) + 62135596800000000)";

/// What a clock would show, as a TIMESTAMP. Numbers count days, and a time lies, in 1900.
std::string LocalTime(const Term& time);

/// In minutes: 0 for all types but one.
std::string OffsetOf(const Term& time);

/// A value of a type of date or time, rounded as that is.
Term TimeFrom(const std::string& local, const std::string& offset, const DataType& type);

/// NULL where the text is not a time.
Result<Term> TimeFromText(const Term& text, const DataType& type, std::optional<int> style);

Result<std::string> TimeToText(const Term& time, std::optional<int> style);

/// `+01:00`.
std::string OffsetText(const Term& time);

/// The minutes of such a text at the end of `text`, or 0.
std::string OffsetIn(const std::string& text);

}  // namespace haul::tsql
