#pragma once

#include "types/kernel.h"

namespace haul {

/// Lists, structs and maps to JSON text. Numbers keep every digit; NaN and the infinities, dates,
/// GUIDs and bytes become the strings that they would be in a column of their own.
Kernel NestedWriter();

}  // namespace haul
