#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "factory/factory.h"
#include "server/triggers/recurrence.h"

namespace haul {

/// A trigger's definition, checked.
struct Trigger {
  enum class Type : std::uint8_t { kSchedule, kWindows, kFiles };

  struct Call {
    std::string pipeline;
    Node parameters;  ///< With expressions on `trigger()`.
  };

  /// A window waits for those of a trigger that overlap a span of time.
  struct Dependency {
    std::string trigger;
    std::chrono::seconds offset{};  ///< Of the span, from the window's start.
    std::chrono::seconds size{};    ///< 0 for the window's own.
  };

  struct Files {
    std::string service;
    std::string folder;  ///< With the container.
    std::string prefix;
    std::string suffix;
    bool on_creation = false;
    bool on_deletion = false;
    bool ignores_empty = false;
  };

  static Result<Trigger> Read(const Definition& definition, const Factory& factory);

  [[nodiscard]] std::string_view type_name() const;

  std::string name;
  Type type = Type::kSchedule;
  std::vector<Call> calls;
  Recurrence recurrence;

  std::chrono::seconds delay{};
  std::int64_t most_at_once = 100;  ///< So that one trigger cannot fill the server.
  std::int64_t retries = 0;
  std::chrono::seconds retry_interval{};
  std::vector<Dependency> dependencies;

  Files files;
};

}  // namespace haul
