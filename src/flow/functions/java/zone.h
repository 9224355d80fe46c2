#pragma once

#include <chrono>
#include <memory>
#include <string_view>

#include "base/error.h"

namespace haul::flow::java {

using Day = std::chrono::sys_days;
using Instant = std::chrono::sys_time<std::chrono::microseconds>;

/// A time zone, by any name that Java knows: `UTC`, `PST`, `Asia/Seoul`, `GMT+2`, `-03:30`.
class Zone {
 public:
  static Result<Zone> Compile(std::string_view name);

  /// What its clocks show at `utc`.
  [[nodiscard]] Instant FromUtc(Instant utc) const;
  /// A time that the clocks skip or show twice has the offset from before the change.
  [[nodiscard]] Instant ToUtc(Instant local) const;

 private:
  struct Rules;

  std::chrono::minutes offset_{};
  std::shared_ptr<const Rules> rules_;  // Unless the offset is fixed.
};

}  // namespace haul::flow::java
