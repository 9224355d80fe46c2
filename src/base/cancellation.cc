#include "base/cancellation.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace haul {

Cancellation Cancellation::WithTimeout(Clock::duration timeout) const {
  Cancellation limited = *this;
  limited.deadline_ = std::min(deadline_, Clock::now() + timeout);
  return limited;
}

Result<> Cancellation::Check() const {
  if (token_.stop_requested()) {
    return Fail({.fault = Fault::kCancelled, .code = "Cancelled", .message = "cancelled"});
  }
  if (Clock::now() >= deadline_) {
    return Fail({.fault = Fault::kTimedOut,
                 .code = "ActionTimedOut",
                 .message = "the activity ran out of time",
                 .remedy = "Raise policy.timeout."});
  }
  return {};
}

Result<> Cancellation::Sleep(Clock::duration duration) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(
      lock, token_, std::min(deadline_, Clock::now() + duration), [] { return false; });
  return Check();
}

}  // namespace haul
