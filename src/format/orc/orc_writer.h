#pragma once

#include <memory>
#include <string>

#include "format/writer.h"

namespace haul {

/// `codec` is `none`, `zlib`, `snappy`, `lz4` or `zstd`.
std::shared_ptr<const WriteFormat> NewOrcWriter(std::string codec);

}  // namespace haul
