// ForEach, Until and Filter.

#include <fmt/format.h>

#include <atomic>
#include <mutex>

#include "base/text.h"
#include "pipeline/activities/kinds.h"
#include "pipeline/activities/operands.h"
#include "pipeline/flow.h"
#include "pipeline/prepare.h"

namespace haul {
namespace {

using Items = std::shared_ptr<const Node>;

Result<std::vector<Node>> OnlyBody(const Node& properties) {
  return std::vector{properties["activities"]};
}

Result<Items> ItemsOf(const Request& request) {
  HAUL_TRY(CheckItems(request.properties["items"]));
  return std::make_shared<const Node>(request.properties["items"]);
}

/// A failed iteration stops no other. The loop reports the earliest.
Outcome RunForEach(const Items& items, std::size_t width, const ActivityContext& context) {
  const std::size_t count = items->json().size();
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t earliest = count;
  std::int64_t failures = 0;
  Outcome outcome;
  context.flow.InParallel(std::min(width, count), [&] {
    for (std::size_t i = next++; i < count && context.cancellation.Check(); i = next++) {
      const Result<> done = context.flow.RunIteration(i, ItemAt(items, i), context.cancellation);
      if (done) continue;
      const std::scoped_lock lock(mutex);
      ++failures;
      if (i < earliest) outcome.error = done.error();
      earliest = std::min(earliest, i);
    }
  });
  if (const Result<> going = context.cancellation.Check(); !going) return OutcomeOf(going);
  outcome.figures = Count(static_cast<std::int64_t>(count), "item");
  if (failures > 0) outcome.figures += fmt::format(", {} failed", failures);
  return outcome;
}

Result<Task> PrepareForEach(const Request& request) {
  const Node& properties = request.properties;
  const Items items = HAUL_TRY(ItemsOf(request));
  if (items->json().size() > kMaxIterations) {
    return items->Invalid(fmt::format("a ForEach takes {} at most", Count(kMaxIterations, "item")));
  }
  const bool is_sequential = HAUL_TRY(properties["isSequential"].BooleanOr(false));
  const std::int64_t width =
      is_sequential ? 1 : HAUL_TRY(properties["batchCount"].IntegerOr(20, 1, 50));
  return Task{.run = std::bind_front(RunForEach, items, static_cast<std::size_t>(width))};
}

/// A failure inside does not end the loop, but the last iteration's is the loop's.
Result<> RunUntil(const Node& condition, std::chrono::seconds timeout,
                  const ActivityContext& context) {
  const Cancellation limited = context.cancellation.WithTimeout(timeout);
  for (std::size_t i = 0; i < kMaxIterations; ++i) {
    const Result<> done = context.flow.RunIteration(i, nullptr, limited);
    if (Result<> going = limited.Check(); !going) {
      if (going.error().fault == Fault::kTimedOut) {
        going.error().message = "its condition did not come true in time";
        going.error().remedy = "Raise typeProperties.timeout.";
      }
      return going;
    }
    if (HAUL_TRY(TruthOf(HAUL_TRY(context.flow.Evaluate(condition, nullptr))))) return done;
  }
  return condition.Invalid(
      fmt::format("it is still false after {}", Count(kMaxIterations, "iteration")),
      "If the loop is to poll, put a Wait in it.");
}

Result<Task> PrepareUntil(const Request& request) {
  const Node condition = request.activity["typeProperties"]["expression"];
  if (!condition.exists()) return IsNot(condition, "an expression");
  const auto timeout = HAUL_TRY(TimeoutOr(request.properties["timeout"], std::chrono::days(7)));
  return Task{.run = [=](const ActivityContext& context) {
    return OutcomeOf(RunUntil(condition, timeout, context));
  }};
}

Result<Json> RunFilter(const Items& items, const Node& condition, const ActivityContext& context) {
  Json kept = Json::array();
  for (std::size_t i = 0; i < items->json().size(); ++i) {
    HAUL_TRY(context.cancellation.Check());
    const Value item = ItemAt(items, i);
    if (HAUL_TRY(TruthOf(HAUL_TRY(context.flow.Evaluate(condition, item))))) kept.push_back(*item);
  }
  Json output = {{"ItemsCount", items->json().size()}, {"FilteredItemsCount", kept.size()}};
  output["Value"] = std::move(kept);
  return output;
}

Result<Task> PrepareFilter(const Request& request) {
  const Items items = HAUL_TRY(ItemsOf(request));
  const Node condition = request.activity["typeProperties"]["condition"];
  if (!condition.exists()) return IsNot(condition, "an expression");
  return Task{.run = [=](const ActivityContext& context) {
    return OutcomeOf(RunFilter(items, condition, context));
  }};
}

}  // namespace

ActivityKind ForEachActivity() {
  return {.type = "ForEach",
          .properties = {.used = {"items", "isSequential", "batchCount"}},
          .deferred = {"activities"},
          .is_instant = true,
          .prepare = PrepareForEach,
          .nesting = Nesting::kForEachItem,
          .bodies = OnlyBody};
}

ActivityKind UntilActivity() {
  // Never instant: it may be waiting for a variable that another activity sets.
  return {.type = "Until",
          .properties = {.used = {"timeout"}},
          .deferred = {"expression", "activities"},
          .prepare = PrepareUntil,
          .nesting = Nesting::kRepeatedly,
          .bodies = OnlyBody};
}

ActivityKind FilterActivity() {
  return {.type = "Filter",
          .properties = {.used = {"items"}},
          .deferred = {"condition"},
          .is_instant = true,
          .prepare = PrepareFilter};
}

}  // namespace haul
