#include "pipeline/schedule.h"

#include <fmt/format.h>

#include <algorithm>

#include "pipeline/flow.h"

namespace haul {
namespace {

class Scheduler {
 public:
  Scheduler(const Body& body, Crew::Allowance& threads, const Cancellation& cancellation,
            const Settle& settle)
      : body_(body),
        cancellation_(cancellation),
        settle_(settle),
        endings_(body.size(), {.status = Status::kCancelled}),
        crew_(threads) {}

  Result<> Run() {
    std::vector<std::size_t> ready;
    for (const Activity& activity : body_) {
      if (activity.dependencies.empty()) ready.push_back(awaited_.size());
      awaited_.push_back(activity.dependencies.size());
    }
    Drive(std::move(ready));
    crew_.Join();
    if (std::ranges::contains(endings_, Status::kCancelled, &Ending::status)) {
      HAUL_TRY(cancellation_.Check());
    }
    return Verdict();
  }

 private:
  /// Settles what is ready, and what that makes ready. Before it waits, it hands the rest over.
  void Drive(std::vector<std::size_t> ready) {
    while (!ready.empty() && cancellation_.Check()) {
      auto next = std::ranges::find_if(ready, [&](std::size_t i) { return IsQuick(i); });
      const bool waits = next == ready.end();
      if (waits) next = ready.begin();
      const std::size_t index = *next;
      ready.erase(next);
      if (waits) {
        std::erase_if(ready, [&](std::size_t other) {
          return crew_.TryStart([this, other] { Drive({other}); });
        });
      }
      const Activity& activity = body_[index];
      const auto is_new = [&](const Dependency& each) { return endings_[each.activity].is_new; };
      endings_[index] =
          settle_(activity, IsDue(activity), std::ranges::any_of(activity.dependencies, is_new));

      const std::scoped_lock lock(mutex_);
      for (const std::size_t dependent : activity.dependents) {
        if (--awaited_[dependent] == 0) ready.push_back(dependent);
      }
    }
  }

  [[nodiscard]] bool IsQuick(std::size_t index) const {
    return body_[index].is_instant || !IsDue(body_[index]);
  }

  [[nodiscard]] bool IsDue(const Activity& activity) const {
    return std::ranges::all_of(activity.dependencies, [&](const Dependency& dependency) {
      return std::ranges::contains(dependency.statuses, endings_[dependency.activity].status);
    });
  }

  /// ADF's rule: the activities on which nothing depends decide, and for a skipped one its parents.
  [[nodiscard]] Result<> Verdict() const {
    std::vector<bool> is_exposed(body_.size());
    Result<> verdict;
    for (std::size_t i = body_.size(); i-- > 0;) {
      if (!body_[i].dependents.empty() && !is_exposed[i]) continue;
      if (endings_[i].status == Status::kFailed) {
        verdict = Fail({.fault = Fault::kBadData,
                        .code = kInnerFailure,
                        .message = fmt::format("Operation on target {} failed: {}", body_[i].name,
                                               endings_[i].message)});
      }
      if (endings_[i].status != Status::kSkipped) continue;
      for (const Dependency& dependency : body_[i].dependencies)
        is_exposed[dependency.activity] = true;
    }
    return verdict;
  }

  const Body& body_;
  const Cancellation& cancellation_;
  const Settle& settle_;
  std::vector<Ending> endings_;

  std::mutex mutex_;
  std::vector<std::size_t> awaited_;  // For each activity, its dependencies that have not ended.
  Crew crew_;
};

}  // namespace

Result<> Schedule(const Body& body, Crew::Allowance& threads, const Cancellation& cancellation,
                  const Settle& settle) {
  return Scheduler(body, threads, cancellation, settle).Run();
}

}  // namespace haul
