#include "flow/steps/graph.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "base/text.h"

namespace haul::flow {
namespace {

std::unexpected<Error> Refuse(const Step& step, std::string message, std::string remedy = {}) {
  return Fail(
      step.call.Fail(std::move(message), std::move(remedy)).error().Within("step " + step.name));
}

bool IsSink(const Step& step) { return step.call.Calls("sink"); }

class Walk {
 public:
  Result<> Index(const Script& script) {
    for (const Step& step : script.steps) {
      if (!steps_.emplace(step.name, &step).second) return Refuse(step, "two steps have this name");
      for (const std::string& stream : StreamsOf(step)) {
        if (!makers_.emplace(stream, &step).second) {
          return Refuse(step, fmt::format("two streams are called {}", Quote(stream)));
        }
      }
    }
    return {};
  }

  /// Adds a step to the order, after all that it needs.
  Result<> Visit(const Step& step) {
    if (done_.contains(&step)) return {};
    if (const auto first = std::ranges::find(path_, step.name); first != path_.end()) {
      return Refuse(step, fmt::format("it depends on itself: {} reads {}",
                                      fmt::join(first, path_.end(), " reads "), step.name));
    }
    path_.push_back(step.name);
    for (const std::string& stream : step.inputs) {
      const auto maker = makers_.find(stream);
      if (maker == makers_.end()) {
        const auto streams = std::views::keys(makers_) | std::ranges::to<std::vector>();
        return Refuse(step, fmt::format("there is no stream {}", Quote(stream)),
                      Suggest(stream, streams));
      }
      HAUL_TRY(Visit(*maker->second));
      ++order.readers[stream];
    }
    std::vector<const Step*> caches;
    GatherCaches(step.call, caches);
    for (const Step* cache : caches) HAUL_TRY(Visit(*cache));
    path_.pop_back();
    done_.insert(&step);
    order.steps.push_back(&step);
    return {};
  }

  StepOrder order;

 private:
  void GatherCaches(const Syntax& tree, std::vector<const Step*>& caches) const {
    if (tree.kind == Syntax::Kind::kCacheCall && steps_.contains(tree.qualifier)) {
      caches.push_back(steps_.at(tree.qualifier));
    }
    for (const Syntax& child : tree.children) GatherCaches(child, caches);
  }

  std::map<std::string, const Step*> steps_;
  std::map<std::string, const Step*> makers_;  ///< By stream.
  std::set<const Step*> done_;
  std::vector<std::string> path_;
};

}  // namespace

Result<StepOrder> OrderSteps(const Script& script, bool keeps_idle) {
  if (script.steps.size() > kMaxSteps) {
    return Refuse(script.steps[kMaxSteps],
                  fmt::format("the flow has more than {} steps", kMaxSteps), "Divide it.");
  }
  Walk walk;
  HAUL_TRY(walk.Index(script));
  for (const Step& step : script.steps) {
    if (keeps_idle || IsSink(step)) HAUL_TRY(walk.Visit(step));
  }
  if (std::ranges::none_of(script.steps, IsSink)) {
    return Place().Fail("the data flow has no sink");
  }
  return std::move(walk.order);
}

std::vector<std::string> StreamsOf(const Step& step) {
  if (IsSink(step)) return {};
  if (step.branches.empty()) return {step.name};
  std::vector<std::string> streams;
  for (const std::string& branch : step.branches) streams.push_back(step.name + "@" + branch);
  return streams;
}

}  // namespace haul::flow
