#pragma once

#include "copy/context.h"
#include "copy/definition.h"
#include "copy/report.h"

namespace haul {

/// Runs a Copy activity once. The report has the error, if it failed.
CopyReport RunCopy(const CopyDefinition& definition, const CopyContext& context);

}  // namespace haul
