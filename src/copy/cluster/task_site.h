#pragma once

#include "copy/cluster/parcel.h"
#include "copy/context.h"
#include "copy/definition.h"

namespace haul {

/// What a task works with.
struct TaskSite {
  /// Makes an error fit for the driver. Fails with it instead, if another try may do better.
  Result<> Screen(Error& error) const;

  /// Machines that mount one folder give its files different identities.
  [[nodiscard]] Entry AsSeenHere(const Entry& listed) const;

  CopyDefinition& copy;
  const CopyContext& context;
  Staging& staging;
  ParcelWriter& parcel;
};

}  // namespace haul
