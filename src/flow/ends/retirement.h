#pragma once

// What is done with a source's files when the flow has succeeded.

#include <string>
#include <vector>

#include "flow/ends/source.h"

namespace haul::flow {

/// Fails if `moveFiles` has no place for one of them.
Result<> CheckMoves(const FlowSource& source, const std::vector<SourceFile>& files);

/// Moves or deletes them. One that has changed since it was read stays, with a warning.
Result<> RetireFiles(const FlowSource& source, const std::vector<SourceFile>& files,
                     const Cancellation& cancellation, std::vector<std::string>& warnings);

}  // namespace haul::flow
