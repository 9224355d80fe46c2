#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "flow/steps/stage.h"

namespace haul::flow {

/// What a step of one kind may have. Anything else is refused, as it might change the result.
struct StepKind {
  std::string_view name;
  Result<> (*compile)(Stage&) =
      nullptr;  ///< Null for sources and sinks, whose host knows their options.
  std::size_t least_inputs = 1;
  std::size_t most_inputs = 1;
  bool has_operands = false;
  std::vector<std::string_view> clauses;
  std::vector<std::string_view> options;
};

/// Finds the kind of a stage's step, checks the step against it, and sets the stage's operands.
Result<const StepKind*> Recognise(Stage& stage);

}  // namespace haul::flow
