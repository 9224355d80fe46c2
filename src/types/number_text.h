#pragma once

#include <memory>

#include "types/culture.h"
#include "types/kernel.h"

namespace haul {

/// Where the text of a number comes from.
enum class NumberSource : std::uint8_t {
  kText,    ///< As in .NET, an integer has no decimal mark, and a float is the nearest one.
  kNumber,  ///< Another number type, whose value must survive for the result to be exact.
};

/// Text to an integer, decimal or float type.
Kernel NumberParser(const Type& to, std::shared_ptr<const Culture> culture, NumberSource source);

/// An integer, decimal or float to text. Floats get the shortest text that reads back equal.
Kernel NumberWriter(const Type& from, const Culture& culture);

/// `true` and `false` in any case, and with `as_number` also `1` and `0`.
Kernel BooleanParser(bool as_number);
Kernel BooleanWriter(bool as_number);

}  // namespace haul
