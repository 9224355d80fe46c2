#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "base/json.h"

namespace haul {

/// What has started a run.
struct Invocation {
  static Invocation FromJson(const Json& json) {
    return {.type = json.value("type", ""),
            .name = json.value("name", ""),
            .id = json.value("id", ""),
            .time = json.value("time", ""),
            .scheduled_time = json.value("scheduledTime", ""),
            .outputs = json.value("outputs", Json::object())};
  }

  [[nodiscard]] Json ToJson() const {
    return {{"type", type},
            {"name", name},
            {"id", id},
            {"time", time},
            {"scheduledTime", scheduled_time},
            {"outputs", outputs}};
  }

  /// What `trigger()` yields.
  [[nodiscard]] Json ForExpressions() const {
    return {{"name", name},
            {"startTime", time},
            {"scheduledTime", scheduled_time.empty() ? time : scheduled_time},
            {"outputs", outputs}};
  }

  std::string type = "Manual";
  std::string name = "Manual";
  std::string id;    ///< If empty, the run gives it that of its group,
  std::string time;  ///< and its own start.
  std::string scheduled_time;
  Json outputs = Json::object();
};

}  // namespace haul
