#pragma once

#include "pipeline/activities/file_place.h"

namespace haul {

/// Refuses a Delete that would take more than its author can have meant, because a path, or a part
/// of one, has come out empty.
Result<> GuardDelete(const Request& request, const FilePlace& place, const Selection& selection);

}  // namespace haul
