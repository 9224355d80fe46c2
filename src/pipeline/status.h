#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace haul {

enum class Status : std::uint8_t {
  kSucceeded,
  kFailed,
  kSkipped,
  kTimedOut,
  kCancelled,
  kInactive,
  kQueued,
  kInProgress,
  kInterrupted,  ///< It was in progress when its process died.
};

constexpr bool HasEnded(Status status) {
  return status != Status::kQueued && status != Status::kInProgress;
}

/// As ADF's API spells it, but for the last.
constexpr std::string_view StatusName(Status status) {
  constexpr std::array kNames = {"Succeeded", "Failed", "Skipped",    "TimedOut",   "Cancelled",
                                 "Inactive",  "Queued", "InProgress", "Interrupted"};
  return kNames.at(std::to_underlying(status));
}

}  // namespace haul
