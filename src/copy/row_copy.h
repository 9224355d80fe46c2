#pragma once

#include <vector>

#include "copy/copy_log.h"
#include "copy/resume_state.h"

namespace haul {

class Spread;

/// Reads, maps and writes the rows of `files`. Nothing is visible unless all of it succeeds.
/// With a `spread`, a cluster does the work.
Result<> CopyRows(std::vector<SourceFile> files, const CopyDefinition& copy,
                  const CopyContext& context, ResumeState& resume, CopyLog& log, CopyReport& report,
                  Spread* spread = nullptr);

}  // namespace haul
