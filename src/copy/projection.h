#pragma once

#include "copy/definition.h"

namespace haul {

/// Settles what the paths in a row copy's mapping mean. A source of documents gets a format that
/// reads just those paths, and an end that has no documents may have no path but a column's name.
Result<> Project(CopyDefinition& copy);

}  // namespace haul
