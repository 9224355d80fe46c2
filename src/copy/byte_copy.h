#pragma once

#include <vector>

#include "copy/copy_log.h"
#include "copy/resume_state.h"

namespace haul {

/// Copies `files` unparsed. They are published as they are finished, some at a time, and a later
/// run passes over those that `resume` has noted.
Result<> CopyBytes(const std::vector<SourceFile>& files, const CopyDefinition& copy,
                   const CopyContext& context, ResumeState& resume, CopyLog& log,
                   CopyReport& report);

}  // namespace haul
