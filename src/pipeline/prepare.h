#pragma once

// The one way from an activity to its task, which both `check` and `run` take.

#include <chrono>
#include <cstdint>
#include <optional>

#include "pipeline/pipeline.h"

namespace haul {

/// The most that an activity's input, or a Lookup's output, may hold.
inline constexpr std::size_t kMaxValueBytes = 64 << 20;

struct Policy {
  static Result<Policy> Of(const Activity& activity, const Scope& scope);

  std::optional<std::chrono::seconds> timeout;
  std::int64_t retries = 0;
  std::chrono::seconds retry_interval{};
  bool hides_input = false;
  bool hides_output = false;
};

/// Its `typeProperties`, evaluated, without those that its kind defers.
Result<Node> InputOf(const Activity& activity, const Scope& scope);

/// `request` must outlive the task.
Result<Task> Prepare(const Activity& activity, const Request& request);

/// A duration that a clock can add.
Result<std::chrono::seconds> TimeoutOr(const Node& node, std::chrono::seconds fallback);

}  // namespace haul
