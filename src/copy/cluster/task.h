#pragma once

#include <string>
#include <string_view>

#include "copy/context.h"
#include "copy/definition.h"

namespace haul {

/// Does one task of a ClusterJob, and returns its answer. It fails only if another try may do
/// better.
Result<std::string> RunTask(std::string_view common, std::string_view own,
                            const Surroundings& surroundings, const CopyContext& context);

}  // namespace haul
