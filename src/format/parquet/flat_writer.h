#pragma once

#include <memory>

#include "format/parquet/chunk.h"
#include "format/parquet/page_sink.h"

namespace parquet {
class ColumnDescriptor;
}

namespace haul::pq {

/// Writes each chunk with a dictionary or, if its values repeat too seldom for one, in PLAIN pages
/// of about `page_bytes`.
std::unique_ptr<ChunkWriter> NewFlatWriter(const Type& type,
                                           const parquet::ColumnDescriptor& column, PageSink& sink,
                                           std::size_t page_bytes);

}  // namespace haul::pq
