#pragma once

#include <string>
#include <vector>

#include "flow/ends/source_table.h"
#include "flow/engine/engine.h"
#include "flow/steps/compiler.h"

namespace haul::flow {

/// A reader gives the objects and arrays in documents as JSON text. For those of `fields` that are
/// text, this reads the files once more for their structure, and makes each such field parse it.
/// The scan that it defines is called `name`.
Result<> FindStructures(const std::vector<SourceRows::Field*>& fields, const SourceTable& table,
                        const std::string& name, Engine& engine, const CopyContext& context);

}  // namespace haul::flow
