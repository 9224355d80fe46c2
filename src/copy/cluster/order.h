#pragma once

// What the driver and its tasks say to each other through the cluster.

#include <string>

#include "copy/json_forms.h"
#include "database/read/source.h"

namespace haul {

/// What all the tasks of a job get.
struct Order {
  std::string version = HAUL_VERSION;
  Json brief;
  std::string place;  ///< Of the driver's staging.
  Json work;

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Order, version, brief, place, work)
};

/// The path of a task's parcel, or an error that no other try would mend.
using Answer = Result<std::string>;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DatabaseSource::Cut, queries, snapshot)

}  // namespace haul
