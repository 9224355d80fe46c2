#pragma once

#include <string>
#include <string_view>

#include "types/kernel.h"

namespace haul {

/// The most that WriteJsonString() writes for a text of this size.
constexpr std::size_t LongestJsonString(std::size_t size) { return 6 * size + 2; }

/// Writes `text` in quotes, and returns the position after it.
char* WriteJsonString(std::string_view text, char* to);
void AppendJsonString(std::string_view text, std::string& json);

/// Writes what stands between a string's quotes without its escapes, which never makes it longer.
/// Returns the position after it, or null if an escape is wrong or is half of a surrogate pair.
char* UnescapeJson(std::string_view escaped, char* to);

/// JSON values to text: strings lose their quotes, and all others stay as they are.
Kernel JsonUnquoter();

}  // namespace haul
