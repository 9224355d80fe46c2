#pragma once

// The lists of columns that steps make: `a`, `a.b`, `a = expression` and `each(...)`.

#include <string>
#include <vector>

#include "flow/steps/step_scope.h"

namespace haul::flow {

struct Output {
  std::string name;
  Term term;
  const StreamColumn* source = nullptr;  ///< The input's column, if it is just that.
  bool is_drifted = false;
};

struct Outputs {
  std::vector<Output> list;
  // In a rehearsal:
  bool is_open = false;            ///< A pattern may match more.
  bool has_unknown_names = false;  ///< And not only among drifted columns.

  /// Adds the doubts above to those of `rows`.
  void PassDoubtsTo(Relation& rows) const;
};

/// Binds the items on the stage's first input, and expands their patterns.
Result<Outputs> BindOutputs(const std::vector<const Syntax*>& items, StepScope& scope);

/// Selects the outputs that are not yet columns of the first input, and describes them all.
std::vector<StreamColumn> Realise(const Outputs& outputs, Stage& stage);

/// Adds the outputs to the first input's columns, as derive does.
void AddOutputs(const Outputs& outputs, Stage& stage);

/// Leaves the first input just the columns of the step's mapColumn, or all if it has none, and
/// heeds the options that skip duplicates.
Result<> MapColumns(Stage& stage);

}  // namespace haul::flow
