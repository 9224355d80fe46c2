#pragma once

// All that haul knows of a type of activity is one ActivityKind. `run`, `check` and the table in
// docs/compatibility.md come from it.

#include <nlohmann/json.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "copy/context.h"
#include "copy/definition.h"

namespace haul {

class Flow;

/// What came of one attempt at an activity.
struct Outcome {
  Json output = Json::object();
  std::optional<Error> error;
  std::string error_code;            ///< As ADF reports it, if that is not the error's own.
  std::string error_message;         ///< Likewise.
  std::string figures;               ///< For the summary: "3 files deleted".
  std::vector<std::string> notices;  ///< Whole sentences that the user should read.
  std::function<void()> on_recorded = [] {};  ///< Once the history has it.
};

/// What an activity would do outside the run.
struct Effect {
  enum class Verb : std::uint8_t { kReads, kWrites, kEmpties, kDeletes, kCalls };

  Verb verb = Verb::kReads;
  std::string object;
};

struct ActivityContext : CopyContext {
  Flow& flow;  ///< For those that steer the run.
};

struct PipelineCall {
  std::string pipeline;
  Node arguments;
};

/// An activity that is checked and ready. Making one touches nothing outside the process.
struct Task {
  std::vector<Effect> effects;
  std::vector<std::string> warnings;
  bool repeats_warnings = false;  ///< In its outcome.

  std::optional<PipelineCall> call;

  /// Never called on a rehearsal's task. It may use the Request, which lives as long.
  std::function<Outcome(const ActivityContext&)> run;
};

/// In a rehearsal, any value in it may be unknown.
struct Request {
  Node activity;    ///< As it is defined.
  Node properties;  ///< Its `typeProperties`, evaluated, and checked against the kind's.
  const Surroundings& surroundings;
  Node variables;  ///< As the pipeline declares them.
};

/// How often, and with what in sight, the activities inside another run.
enum class Nesting : std::uint8_t { kNone, kPerhaps, kRepeatedly, kForEachItem };

struct ActivityKind {
  std::string_view type;
  Properties properties;
  std::vector<std::string_view> deferred;  ///< Properties that it evaluates itself, if at all.
  bool is_instant = false;                 ///< It waits for nothing, so it needs no thread.
  Result<Task> (*prepare)(const Request&) = nullptr;

  /// If `prepare` fails, finds the problems that it may not have come to.
  std::vector<Error> (*more_problems)(const Request&) = nullptr;

  Nesting nesting = Nesting::kNone;

  /// The lists of activities in its `typeProperties`, which Flow knows by their positions.
  Result<std::vector<Node>> (*bodies)(const Node&) = nullptr;
};

}  // namespace haul
