#pragma once

// Other processes in an object staging.
//
//     <place>.open            is there for as long as the host takes files
//     <place>.<guest>-<n>     a guest's file: always a whole object, which the host copies into
//     sight
//
// A host first deletes the mark and then clears the place. A guest first writes and then looks for
// the mark, and clears up after itself if that is gone. So one of them sees each file.

#include "store/object/object_staging.h"

namespace haul {

Result<> InviteGuests(Endpoint& endpoint, const std::string& place);

/// What it cannot delete, a later staging clears.
void DismissGuests(Endpoint& endpoint, const std::string& place);

/// What makes a file appear that a guest has handed over.
Result<Unveiling> StepForGuest(Endpoint& endpoint, const StagedFile& file);

Result<std::unique_ptr<Staging>> JoinObjectStaging(Endpoint& endpoint, StagedObjects& staged,
                                                   const std::string& place);

}  // namespace haul
