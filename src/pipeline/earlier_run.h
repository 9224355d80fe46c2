#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/json.h"
#include "pipeline/invocation.h"
#include "pipeline/status.h"

namespace haul {

/// The last attempt at an activity in the run that a rerun goes on from.
struct EarlierActivity {
  Status status = Status::kInterrupted;
  Json input;
  Json output;
  Json error;
  bool is_input_whole = false;  ///< If not, secrets were kept out of it.
  bool is_output_whole = false;
};

struct EarlierRun {
  Status status = Status::kInterrupted;
  Json parameters;  ///< As it reported them.
  std::string group_id;
  Invocation trigger;
  std::map<std::string, EarlierActivity> activities;  ///< By ActivityRun::Place().

  /// The run that the activity at a place started; null if there is none.
  std::function<Result<std::shared_ptr<const EarlierRun>>(const std::string& place)> child_at;
};

}  // namespace haul
