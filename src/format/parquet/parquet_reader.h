#pragma once

#include <memory>
#include <string>

#include "format/reader.h"

namespace haul::pq {

/// `codec` is the dataset's, which only says whether a copy can be as-is: files name their own.
std::shared_ptr<const ReadFormat> NewParquetReader(std::string codec);

}  // namespace haul::pq
