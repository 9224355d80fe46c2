#pragma once

#include <arrow/util/type_fwd.h>

#include <memory>
#include <string>

#include "format/writer.h"

namespace haul::pq {

/// A fragment is a row group.
std::shared_ptr<const WriteFormat> NewParquetWriter(arrow::Compression::type codec,
                                                    std::string codec_name);

}  // namespace haul::pq
