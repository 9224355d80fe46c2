#pragma once

#include <memory>
#include <string>

#include "format/reader.h"

namespace haul::json {

/// Reads one object, JSON Lines, objects back to back, or an array of objects.
std::shared_ptr<const ReadFormat> NewJsonReader(std::string signature);

}  // namespace haul::json
