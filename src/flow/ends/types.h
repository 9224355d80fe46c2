#pragma once

// Between the types of haul's readers and writers, and those of flows.

#include "flow/expression/type.h"
#include "types/type.h"

namespace haul::flow {

/// What a flow sees of a column. A type that flows lack, such as a GUID or a time of day, is text.
FlowType FlowTypeOf(const Type& type);

Type StoredTypeOf(const FlowType& type);

}  // namespace haul::flow
