#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/json.h"

namespace haul {

/// Shared, so that reading one element of a large output copies nothing else.
using Value = std::shared_ptr<const Json>;

/// What expressions can see. An accessor whose member is empty has no meaning here.
struct Scope {
  Value pipeline;
  Value dataset;
  Value linked_service;
  Value item;
  Value trigger;
  std::function<Result<Value>(std::string_view name)> variable;
  std::function<Result<Value>(std::string_view name)> activity;
  std::optional<std::chrono::system_clock::time_point> fixed_time;

  /// A rehearsal evaluates before a run, to check a definition. What it cannot work out is an
  /// Unknown(), not an error.
  bool is_rehearsal = false;
};

/// Stands for a value that only a run will have. Its text is `sketch`: `raw/{item().name}`.
Json Unknown(const std::string& sketch);
bool IsUnknown(const Json& value);

}  // namespace haul
