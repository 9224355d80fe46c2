#pragma once

#include <memory>

#include "format/delimited/dialect.h"
#include "format/reader.h"

namespace haul::delimited {

std::shared_ptr<const ReadFormat> NewTextReader(Dialect dialect);

}  // namespace haul::delimited
