#pragma once

#include <vector>

#include "copy/inventory.h"

namespace haul {

/// If the source's files are archives, returns the files in them, and gives the source a store
/// that can open those. Otherwise it returns `files`.
Result<std::vector<SourceFile>> Unpack(Source& source, std::vector<SourceFile> files,
                                       const Cancellation& cancellation,
                                       const FileFailure& on_failure);

}  // namespace haul
