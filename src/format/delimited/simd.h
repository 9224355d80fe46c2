#pragma once

// Searches of padded text, built for each kind of processor and chosen at run time.

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.h"

namespace haul::delimited {

/// How many of CR LF, CR and LF there are.
std::int64_t CountLineEnds(std::string_view text);

/// Writes `value` into padded memory, with `escape` before each `escape` and `escapable`.
char* Escape(std::string_view value, char escape, char escapable, char* to);

using SpecialBytes = std::array<char, 6>;

/// Sets `found` to the positions of the values that hold any of `bytes`.
void FindSpecial(std::span<const std::string_view> values, const SpecialBytes& bytes,
                 Array<std::uint32_t>& found);

}  // namespace haul::delimited
