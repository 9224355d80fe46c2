#pragma once

#include <cstdint>
#include <memory>

#include "format/writer.h"

namespace haul::json {

enum class FilePattern : std::uint8_t { kSetOfObjects, kArrayOfObjects };

/// `reader` is to be its Reader().
std::shared_ptr<const WriteFormat> NewJsonWriter(FilePattern pattern,
                                                 std::shared_ptr<const ReadFormat> reader);

}  // namespace haul::json
