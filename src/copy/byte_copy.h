#pragma once

#include <vector>

#include "copy/copy_log.h"
#include "copy/resume_state.h"

namespace haul {

class Spread;

/// Copies `files` unparsed. They are published as they are finished, some at a time, and a later
/// run passes over those that `resume` has noted. With a `spread`, a cluster does the work.
Result<> CopyBytes(const std::vector<SourceFile>& files, const CopyDefinition& copy,
                   const CopyContext& context, ResumeState& resume, CopyLog& log,
                   CopyReport& report, Spread* spread = nullptr);

}  // namespace haul
