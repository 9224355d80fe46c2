#pragma once

#include <string_view>
#include <vector>

#include "flow/steps/compiler.h"
#include "flow/steps/stage.h"

namespace haul::flow {

/// A source or sink with the columns of `clause`, and all options but those `applied` here.
Result<EndStep> ReadEndStep(Stage& stage, std::string_view clause,
                            const std::vector<std::string_view>& applied);

Result<EndStep> ReadSource(Stage& stage);
/// Gives the stage its first input: what the source holds, fitted to its projection.
Result<> CompileSource(Stage& stage, const EndStep& source, const SourceRows& found);

/// Starts a sink with what does not depend on its rows.
Result<SinkRows> ReadSink(Stage& stage);
/// Completes it. A cache sink is computed now, and joins the workshop's.
Result<> CompileSink(Stage& stage, SinkRows& sink);

}  // namespace haul::flow
