#pragma once

#include <memory>

#include "format/excel/sheet_table.h"
#include "format/writer.h"

namespace haul::excel {

/// Writes an .xlsx file with one sheet, which `settings` must name.
Result<std::shared_ptr<const WriteFormat>> NewWorkbookWriter(Settings settings);

}  // namespace haul::excel
