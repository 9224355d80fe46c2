#pragma once

#include <memory>

#include "format/writer.h"

namespace haul::excel {

/// The cell styles that a sheet refers to, by their position.
enum class Style : std::uint8_t { kGeneral, kDate, kDateTime, kTime };

/// Writes just the XML of a worksheet, which its workbook must go around.
std::shared_ptr<const WriteFormat> NewSheetWriter(bool has_header);

}  // namespace haul::excel
