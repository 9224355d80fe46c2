#pragma once

#include <vector>

#include "flow/definition.h"
#include "flow/footprint.h"

namespace haul::flow {

/// What can be told of a flow without its data, and without DuckDB.
struct Rehearsal {
  static Rehearsal Of(const FlowDefinition& flow, const Surroundings& surroundings);

  Footprint footprint;
  std::vector<Error> problems;
};

}  // namespace haul::flow
