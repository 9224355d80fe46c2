#pragma once

#include <memory>
#include <string>

#include "format/reader.h"

namespace haul::avro {

std::shared_ptr<const ReadFormat> NewAvroReader(std::string signature);

}  // namespace haul::avro
