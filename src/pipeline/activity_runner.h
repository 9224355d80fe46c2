#pragma once

#include "pipeline/run_state.h"
#include "pipeline/schedule.h"

namespace haul {

/// Runs, skips or reuses an activity, with all its attempts, and tells the observers.
Ending SettleActivity(const Activity& activity, const Position& position, bool is_due,
                      bool follows_new);

}  // namespace haul
