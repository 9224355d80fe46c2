#include "flow/steps/compiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "flow/steps/end_steps.h"
#include "flow/steps/graph.h"
#include "flow/steps/step_kinds.h"

namespace haul::flow {
namespace {

constexpr std::size_t kMaxColumns = 10'000;
/// Far below the depth at which DuckDB refuses a query.
constexpr int kMaxSubqueries = 100;
/// Each join adds keys, and most orders are never seen, so only a long one is worth a sort.
constexpr std::size_t kMaxOrderKeys = 64;

/// What a rehearsal goes on with after a step that failed.
Relation Anything() { return {.is_open = true, .has_unknown_names = true}; }

class Compiler {
 public:
  Compiler(Workshop& shop, StepOrder order) : shop_(&shop), order_(std::move(order)) {}

  Compilation Run() && {
    for (const Step* step : order_.steps) {
      const Result<> done = CompileStep(*step);
      if (done) continue;
      result_.problems.push_back(done.error());
      if (!shop_->host.IsRehearsal()) break;
      for (const std::string& stream : StreamsOf(*step)) streams_[stream] = Anything();
      if (step->call.Calls("sink")) shop_->caches.try_emplace(step->name);
    }
    for (auto& [step, sink] : sinks_) result_.sinks.push_back(std::move(sink));
    return std::move(result_);
  }

 private:
  Result<> CompileStep(const Step& step) {
    const std::string where = "step " + step.name;
    Stage stage = {.shop = *shop_, .step = step};
    for (const std::string& stream : step.inputs) stage.inputs.push_back(Take(stream));
    const StepKind* kind = HAUL_TRY(Within(where, Recognise(stage)));
    if (step.call.Calls("sink")) {
      SinkRows sink = HAUL_TRY(Within(where, ReadSink(stage)));
      return Within(where, CompileSink(stage, sinks_[&step] = std::move(sink)));
    }
    HAUL_TRY(step.call.Calls("source") ? Open(stage) : Within(where, kind->compile(stage)));
    if (stage.rows().columns.size() > kMaxColumns) {
      return Within<void>(where,
                          step.call.Fail(fmt::format("it has more than {} columns", kMaxColumns)));
    }
    return Publish(stage);
  }

  Result<> Open(Stage& stage) {
    const std::string where = "step " + stage.step.name;
    const EndStep source = HAUL_TRY(Within(where, ReadSource(stage)));
    const Result<SourceRows> found = shop_->host.Open(source);
    if (!found && !stage.is_rehearsal()) return Fail(found.error());
    // The projection still lets a rehearsal check the steps that follow.
    if (!found) result_.problems.push_back(found.error());
    return Within(where, CompileSource(stage, source, found.value_or(SourceRows())));
  }

  Result<> Publish(Stage& stage) {
    Relation& rows = stage.rows();
    if (rows.order.size() > kMaxOrderKeys) shop_->Ordinal(rows);
    const std::vector<std::string> streams = StreamsOf(stage.step);
    if (stage.branch_conditions.empty()) return Publish(streams.front(), std::move(rows));

    const auto is_read = [&](const std::string& stream) { return order_.readers[stream] > 0; };
    if (std::ranges::count_if(streams, is_read) > 1) {
      std::vector<std::string> items;
      for (std::string& condition : stage.branch_conditions)
        condition = shop_->Add(items, condition);
      rows.Extend(items);
      std::ignore = HAUL_TRY(shop_->Spool(rows, stage.branch_conditions));
    }
    for (std::size_t i = 0; i < streams.size(); ++i) {
      Relation branch = rows;
      branch.Filter(stage.branch_conditions[i]);
      HAUL_TRY(Publish(streams[i], std::move(branch)));
    }
    return {};
  }

  Result<> Publish(const std::string& stream, Relation rows) {
    const int readers = order_.readers[stream];
    if (readers == 0) return {};
    for (StreamColumn& column : rows.columns) column.streams.push_back(stream);
    rows.sql = shop_->host.Watch(stream, std::move(rows.sql));
    if (readers > 1 || rows.depth > kMaxSubqueries) std::ignore = HAUL_TRY(shop_->Spool(rows));
    streams_[stream] = std::move(rows);
    return {};
  }

  Relation Take(const std::string& stream) {
    Relation& rows = streams_.at(stream);
    if (--order_.readers[stream] > 0) return rows;
    return std::move(rows);
  }

  Workshop* shop_;
  StepOrder order_;
  std::map<std::string, Relation> streams_;
  std::map<const Step*, SinkRows> sinks_;  ///< So in the script's order.
  Compilation result_;
};

}  // namespace

Compilation Compile(const Script& script, std::span<const Argument> arguments,
                    Environment& environment, Host& host) {
  Result<StepOrder> order = OrderSteps(script, /*keeps_idle=*/host.IsRehearsal());
  if (!order) return {.problems = {order.error()}};
  Workshop shop(script, arguments, environment, host);
  return Compiler(shop, *std::move(order)).Run();
}

}  // namespace haul::flow
