#pragma once

#include <memory>
#include <string>

#include "format/reader.h"

namespace haul {

/// It uses the ORC library itself: through Arrow, timestamps would end in the year 2262.
std::shared_ptr<const ReadFormat> NewOrcReader(std::string codec);

}  // namespace haul
