#pragma once

#include "types/kernel.h"

namespace haul {

/// Between `numeric` in binary and a kDecimal of any storage.
Kernel NumericDecoder(const Type& to);
Kernel NumericEncoder(const Type& from);

}  // namespace haul
