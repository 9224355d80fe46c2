#pragma once

// Strings are held as UTF-8, but measured, cut and compared as .NET does: in UTF-16 code units.

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace haul {

std::int64_t Utf16Length(std::string_view text);

/// The units from `start` up to `end`, both brought within the text. Half a pair becomes U+FFFD.
std::string Utf16Slice(std::string_view text, std::int64_t start, std::int64_t end);

std::strong_ordering CompareOrdinally(std::string_view a, std::string_view b);

/// One character for one, in no language's special way, so positions stay as they are.
std::string InvariantLower(std::string_view text);
std::string InvariantUpper(std::string_view text);

/// Without Unicode's white space at either end.
std::string TrimWhiteSpace(std::string_view text);

}  // namespace haul
