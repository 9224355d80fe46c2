#pragma once

#include <functional>

#include "base/crew.h"
#include "pipeline/pipeline.h"

namespace haul {

/// How an activity ended, for those that depend on it.
struct Ending {
  Status status = Status::kSkipped;  ///< Succeeded, Failed, Skipped or Cancelled.
  std::string message;               ///< Of a failure.
  bool is_new = false;               ///< In a rerun: it was not taken from the earlier run.
};

/// Is told whether the activity's conditions are met, and whether anything before it is new.
using Settle = std::function<Ending(const Activity& activity, bool is_due, bool follows_new)>;

/// Settles each activity once all that it depends on have ended, unrelated ones side by side.
/// Fails as ADF's rule for the final status says, or once `cancellation` has left some unsettled.
Result<> Schedule(const Body& body, Crew::Allowance& threads, const Cancellation& cancellation,
                  const Settle& settle);

}  // namespace haul
