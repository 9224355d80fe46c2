#pragma once

#include <string>
#include <vector>

#include "flow/ends/source.h"

namespace haul::flow {

/// As in Spark, a folder stands for its files and those in its `key=value` folders, and names that
/// start with `_` or `.` are passed over.
Result<std::vector<SourceFile>> FindFiles(const FlowSource& source,
                                          const Cancellation& cancellation,
                                          std::vector<std::string>& warnings);

}  // namespace haul::flow
