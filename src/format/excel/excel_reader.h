#pragma once

#include <memory>

#include "format/excel/sheet_table.h"
#include "format/reader.h"

namespace haul::excel {

std::shared_ptr<const ReadFormat> NewExcelReader(Settings settings);

}  // namespace haul::excel
