#pragma once

#include <vector>

#include "copy/copy_log.h"
#include "copy/resume_state.h"

namespace haul {

/// Loads the rows of all the files into the sink's table, in one transaction.
Result<> CopyToTable(std::vector<SourceFile> files, CopyDefinition copy, const CopyContext& context,
                     ResumeState& resume, CopyLog& log, CopyReport& report);

}  // namespace haul
