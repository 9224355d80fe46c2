#pragma once

#include <memory>
#include <string>

#include "store/descriptor.h"
#include "store/store.h"

namespace haul {

/// Writes to a new, empty file whose path in its store is `path`.
std::unique_ptr<OutputFile> NewLocalOutput(Descriptor file, std::string path, Reuse reuse);

}  // namespace haul
