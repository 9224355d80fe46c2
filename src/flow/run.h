#pragma once

#include "copy/context.h"
#include "flow/definition.h"
#include "flow/report.h"

namespace haul::flow {

/// Runs a flow once. The report has the error, if it failed.
///
/// It computes every sink's rows, then stages every file, then publishes sink by sink, and only
/// then moves or deletes the sources' files.
FlowReport RunFlow(const FlowDefinition& flow, const Surroundings& surroundings,
                   const CopyContext& context);

}  // namespace haul::flow
