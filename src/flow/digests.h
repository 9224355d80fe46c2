#pragma once

#include <string>
#include <vector>

#include "flow/definition.h"

namespace haul::flow {

/// Where a flow hashes in haul's own way, the hashes that ADF has stored would all look changed. So
/// unless the bindings accept that, it fails under `--live`, and else warns.
Result<> JudgeDigests(const Environment& environment, const Surroundings& surroundings,
                      const FlowDefinition& flow, std::vector<std::string>& warnings);

}  // namespace haul::flow
