#pragma once

#include <functional>
#include <string>

#include "pipeline/activity_kind.h"

namespace haul {

class Cluster;

/// What an activity may ask of the run that it is part of.
class Flow {
 public:
  virtual ~Flow() = default;

  /// Evaluates one of the activity's deferred properties, now. `item` may be null.
  [[nodiscard]] virtual Result<Node> Evaluate(const Node& property, const Value& item) const = 0;

  /// Fails as ADF's rule for the final status says.
  virtual Result<> RunBody(std::size_t body) = 0;

  /// Runs the first body once more. With an `item`, its activities see only their own iteration.
  virtual Result<> RunIteration(std::size_t number, const Value& item,
                                const Cancellation& cancellation) = 0;

  /// Calls `work` on this thread and up to `width - 1` others, and waits for all.
  virtual void InParallel(std::size_t width, const std::function<void()>& work) = 0;

  virtual Outcome RunPipeline(const PipelineCall& call, bool waits) = 0;

  /// The variable must be declared, and the value of its type.
  virtual void SetVariable(const std::string& name, Json value) = 0;
  virtual void AppendToVariable(const std::string& name, Json value) = 0;
  virtual void SetReturnValue(Json value) = 0;

  /// Null unless the run has one.
  [[nodiscard]] virtual Cluster* cluster() const = 0;

  /// Whether the activity's input may be made from a secret, or is to be treated as one.
  [[nodiscard]] virtual bool handles_secret() const = 0;
};

/// The error code of a container or pipeline that failed because something in it did.
inline constexpr const char* kInnerFailure = "ActionFailed";

}  // namespace haul
