#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipeline/project.h"

namespace haul {

struct Problem {
  enum class Kind : std::uint8_t { kInvalid, kMissing, kUnsupported, kCredential, kWarning };

  Kind kind = Kind::kInvalid;
  Error error;
  std::string pipeline;     ///< The one that has it: perhaps one that the checked pipeline runs.
  bool is_certain = false;  ///< A run that goes well comes to it.
  bool is_repeated_by_run = false;  ///< A warning that the activity gives again when it runs.

  [[nodiscard]] std::string_view kind_name() const;

  /// Whether the pipeline is not runnable.
  [[nodiscard]] bool blocks() const { return kind < Kind::kCredential; }
  [[nodiscard]] bool stops_run() const {
    return blocks() || (kind == Kind::kCredential && is_certain);
  }
};

struct Findings {
  struct ActivityEffect {
    std::string activity;
    Effect effect;
  };

  std::vector<Problem> problems;
  std::vector<ActivityEffect> effects;
  std::vector<std::string> parameters_needed;  ///< Those that have no value yet.

  [[nodiscard]] bool is_runnable() const;
};

/// What becomes of a parameter that gets no argument, and has no default or an empty one.
enum class Blanks : std::uint8_t { kStay, kAreYetToCome };

/// Rehearses a pipeline, and those that it runs, without touching anything outside the process.
/// `haul run` does this too before it starts, so the two cannot disagree.
Findings CheckPipeline(const Project& project, const std::string& name, const Node& arguments,
                       Blanks blanks, Secrets& secrets);

}  // namespace haul
