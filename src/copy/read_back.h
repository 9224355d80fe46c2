#pragma once

#include <span>
#include <vector>

#include "copy/target_writer.h"

namespace haul {

/// Reads staged files as any reader would, and holds their rows against the checksums taken while
/// writing. For each file, gives the mismatch if there is one, or the verdict that it has already.
Result<std::vector<Result<>>> ReadBack(std::span<const WrittenFile> files, const Plan& plan,
                                       const Sink& sink, const CopyContext& context);

/// The error for a staged file that is not what was written. `path` is the one it was to get.
Error Mismatch(const Sink& sink, const std::string& path, const std::string& message);

}  // namespace haul
