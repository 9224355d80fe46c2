#pragma once

#include "pipeline/flow.h"
#include "pipeline/run_state.h"

namespace haul {

/// The run, as one attempt at one activity sees it.
class ActivityFlow final : public Flow {
 public:
  struct Attempt {
    const Activity& activity;
    const ActivityRun& record;
    const Position& position;
    const Scope& scope;
    Cancellation cancellation;
    Reusable reusable = Reusable::kNothing;  ///< For what runs inside it.
    bool handles_secret = false;
  };

  explicit ActivityFlow(Attempt attempt)
      : attempt_(std::move(attempt)), run_(attempt_.position.run) {}

  [[nodiscard]] bool has_secret_output() const { return has_secret_output_; }

  [[nodiscard]] Result<Node> Evaluate(const Node& property, const Value& item) const override;
  Result<> RunBody(std::size_t body) override;
  Result<> RunIteration(std::size_t number, const Value& item,
                        const Cancellation& cancellation) override;
  void InParallel(std::size_t width, const std::function<void()>& work) override;
  Outcome RunPipeline(const PipelineCall& call, bool waits) override;
  void SetVariable(const std::string& name, Json value) override;
  void AppendToVariable(const std::string& name, Json value) override;
  void SetReturnValue(Json value) override;
  [[nodiscard]] Cluster* cluster() const override { return run_.engine.options.cluster; }
  [[nodiscard]] bool handles_secret() const override { return attempt_.handles_secret; }

 private:
  [[nodiscard]] Position Inside(ActivityResults& results) const;
  [[nodiscard]] Result<std::shared_ptr<RunState>> CreateChild(const PipelineCall& call) const;

  Attempt attempt_;
  RunState& run_;
  bool has_secret_output_ = false;
};

}  // namespace haul
