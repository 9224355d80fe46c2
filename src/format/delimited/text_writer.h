#pragma once

#include <memory>
#include <string>

#include "format/delimited/dialect.h"
#include "format/writer.h"

namespace haul::delimited {

/// With `quote_all_text`, every String is quoted; any other value is only if it must be.
std::shared_ptr<const WriteFormat> NewTextWriter(Dialect dialect, bool quote_all_text,
                                                 std::string extension);

}  // namespace haul::delimited
