#pragma once

#include "copy/definition.h"

namespace haul {

/// The members that a Web activity's `datasets` and `linkedServices` add to its body: lists of
/// `{"name", "properties"}`, with their expressions evaluated.
Result<Json> DefinitionsToSend(const Node& properties, const Surroundings& surroundings);

}  // namespace haul
