#pragma once

#include <memory>

#include "format/parquet/chunk.h"

namespace parquet {
class WriterProperties;
}

namespace haul::pq {

/// Has Arrow write a list, struct or map to a file in memory, and takes the chunks out of that.
std::unique_ptr<ChunkWriter> NewNestedWriter(const Field& field,
                                             std::shared_ptr<parquet::WriterProperties> settings);

}  // namespace haul::pq
