#pragma once

#include <string>
#include <vector>

#include "copy/definition.h"
#include "copy/warehouse/settings.h"
#include "copy/warehouse/storage.h"

namespace haul::warehouse {

/// The source of a copy, as its definitions have it.
struct Candidate {
  const CopyDefinition& copy;
  const Dataset& dataset;
  DefinedStore store;
};

/// What must change before the pool can read the source itself, each as a clause. A value that
/// only a run will know meets every criterion.
std::vector<std::string> UnmetCriteria(Method method, const Candidate& source);

}  // namespace haul::warehouse
