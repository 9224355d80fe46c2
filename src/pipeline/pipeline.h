#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "copy/definition.h"

namespace haul {

enum class Status : std::uint8_t {
  kSucceeded,
  kFailed,
  kSkipped,
  kTimedOut,
  kCancelled,
  kInactive
};

/// As ADF's API spells it.
std::string_view StatusName(Status status);

struct Dependency {
  std::size_t activity = 0;
  std::vector<Status> statuses;  ///< Any one of which lets the dependent activity run.
};

struct Policy {
  std::chrono::seconds timeout{};
  std::int64_t retries = 0;
  std::chrono::seconds retry_interval{};
  bool hides_input = false;
  bool hides_output = false;
};

struct Activity {
  std::string name;
  std::string type;
  std::vector<Dependency> dependencies;
  Policy policy;
  std::optional<CopyDefinition> copy;  ///< Absent if the activity is inactive.
  Status status_if_inactive = Status::kSucceeded;
};

/// A pipeline whose whole definition has been checked, so that nothing is written before a refusal.
struct Pipeline {
  /// `assignments` are `NAME=VALUE`. Secret parameters are added to `secrets`.
  static Result<Pipeline> Prepare(const Factory& factory, const std::string& name,
                                  const std::vector<std::string>& assignments,
                                  const Connectors& connectors, const Bindings& bindings,
                                  Secrets& secrets);

  std::string name;
  std::string run_id;
  std::vector<Activity> activities;  ///< Each after those that it depends on.
};

}  // namespace haul
