#pragma once

// In the legacy model a dataset's type names the store, and the format is one of its properties.
// haul rewrites that in the current model, so that nothing else need know of it.

#include <string_view>

#include "factory/dataset.h"

namespace haul {

/// Whether it is Binary, or a legacy dataset that names no format.
bool HoldsBytes(const Dataset& dataset);

/// Any other dataset stays as it is. With `needs_rows`, one that names no format is text.
Result<Dataset> Modernised(Dataset dataset, bool needs_rows);

/// An activity's `source` or `sink`, as `role` says, to go with a Modernised() dataset.
Result<Node> ModernisedEnd(const Node& settings, const Dataset& dataset, std::string_view role);

}  // namespace haul
