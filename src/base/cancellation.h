#pragma once

#include <chrono>
#include <stop_token>

#include "base/error.h"

namespace haul {

/// Tells long work to stop, because the user asked or because time ran out. Cheap to copy.
class Cancellation {
 public:
  using Clock = std::chrono::steady_clock;

  Cancellation() = default;
  explicit Cancellation(std::stop_token token) : token_(std::move(token)) {}

  [[nodiscard]] Cancellation WithTimeout(Clock::duration timeout) const;

  /// Fails with kCancelled or kTimedOut once the work should stop.
  [[nodiscard]] Result<> Check() const;

  /// Waits for `duration`, but no longer than Check() succeeds.
  [[nodiscard]] Result<> Sleep(Clock::duration duration) const;

 private:
  std::stop_token token_;
  Clock::time_point deadline_ = Clock::time_point::max();
};

}  // namespace haul
