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
  kInProgress,
  kInterrupted,  ///< It was in progress when its process died.
};

/// As ADF's API spells it, but for the last.
constexpr std::string_view StatusName(Status status) {
  constexpr std::array kNames = {"Succeeded", "Failed",   "Skipped",    "TimedOut",
                                 "Cancelled", "Inactive", "InProgress", "Interrupted"};
  return kNames.at(std::to_underlying(status));
}

}  // namespace haul
