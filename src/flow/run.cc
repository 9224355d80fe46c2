#include "flow/run.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/cgroup.h"
#include "base/environment.h"
#include "base/text.h"
#include "flow/computation.h"
#include "flow/digests.h"
#include "flow/ends/retirement.h"

namespace haul::flow {
namespace {

using Clock = std::chrono::steady_clock;

Result<EngineOptions> OptionsFor(const FlowDefinition& flow, const CopyContext& context) {
  constexpr std::int64_t kMegabytesPerThread = 512;
  constexpr std::int64_t kFewestPerThread = 128;  // With less, a sort after a join runs out.
  constexpr std::int64_t kFewest = 32;
  constexpr const char* kVariable = "HAUL_FLOW_MEMORY_MB";
  const auto cores = static_cast<std::int64_t>(context.workers.size());
  const std::int64_t half_of_all =
      std::min(BytesWithinCgroups(), sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) >> 21;
  const std::int64_t usual =
      std::max(kFewest, std::min(kMegabytesPerThread * std::max(cores, 2L), half_of_all));
  const Node chosen(haul::Environment(kVariable), fmt::format("${}", kVariable));
  const std::int64_t megabytes = HAUL_TRY(chosen.IntegerOr(usual, kFewest, 1 << 30));
  return EngineOptions{
      .threads = static_cast<std::size_t>(std::clamp(megabytes / kFewestPerThread, 1L, cores)),
      .memory_bytes = megabytes << 20,
      .keeps_filters_in_place = flow.counts_steps,
      .cancellation = context.cancellation};
}

class FlowRun {
 public:
  FlowRun(const FlowDefinition& flow, const Surroundings& surroundings, const CopyContext& context,
          FlowReport& report)
      : flow_(flow), surroundings_(surroundings), context_(context), report_(report) {}

  Result<> Run() {
    HAUL_TRY(Compute());
    for (Output& output : outputs_) {
      HAUL_TRY(Take(output, [&](FlowSink& sink) { return sink.Stage(context_); }));
    }
    HAUL_TRY(Publish());
    for (const OpenSource& opened : sources_) {
      HAUL_TRY(Within(
          "step " + opened.source.name,
          RetireFiles(opened.source, opened.files, context_.cancellation, report_.warnings)));
    }
    return {};
  }

  void ReportSinks() {
    for (Output& output : outputs_) {
      output.run.done = std::move(output.sink->report);
      for (const std::string& warning : output.run.done.warnings) {
        report_.warnings.push_back(
            fmt::format("In the sink {}: {}", Quote(output.run.name), warning));
      }
      report_.sinks.push_back(std::move(output.run));
    }
  }

 private:
  struct Output {
    std::unique_ptr<FlowSink> sink;
    FlowReport::SinkRun run;
  };

  /// The engine's memory and temporary files are free again before anything is written.
  Result<> Compute() {
    const std::unique_ptr<Engine> engine =
        HAUL_TRY(Engine::Open(HAUL_TRY(OptionsFor(flow_, context_))));
    Environment environment(
        engine.get(), flow_.library,
        surroundings_.scope.fixed_time.value_or(std::chrono::system_clock::now()));
    Computation host(flow_, surroundings_, context_, *engine, report_);
    compiled_ = Compile(flow_.script, flow_.arguments, environment, host);
    if (!compiled_.problems.empty()) return Fail(compiled_.problems.front());
    // A rehearsal cannot see the values that drift in.
    HAUL_TRY(JudgeDigests(environment, surroundings_, flow_, report_.warnings));
    HAUL_TRY(ComputeSinks(*engine, environment));
    sources_ = host.Finish();
    report_.failed_conversions = environment.Failures();
    for (const auto& [step, column, count] : report_.failed_conversions) {
      report_.warnings.push_back(fmt::format(
          "In the step {}: {} of {} did not convert, and became NULL.", Quote(step),
          Count(count, "value"), column.empty() ? "its condition" : "the column " + Quote(column)));
    }
    return {};
  }

  Result<> ComputeSinks(Engine& engine, Environment& environment) {
    for (const SinkRows& rows : compiled_.sinks) {
      std::unique_ptr<FlowSink> sink = HAUL_TRY(FlowSink::From(flow_, rows, surroundings_));
      outputs_.emplace_back(std::move(sink)).run.name = rows.step.name;
    }
    std::ranges::stable_sort(outputs_, {},
                             [](const Output& each) { return each.sink->save_order; });
    for (Output& output : outputs_) {
      HAUL_TRY(Take(output, [&](FlowSink& sink) { return sink.Compute(engine, environment); }));
    }
    return {};
  }

  Result<> Publish() {
    Result<> first_failure;
    for (Output& output : outputs_) {
      HAUL_TRY(context_.cancellation.Check());
      const Result<> published =
          Take(output, [&](FlowSink& sink) { return sink.Publish(context_); });
      output.run.is_published = published.has_value();
      if (published) continue;
      if (!flow_.continues_on_error) return published;
      if (first_failure) {
        first_failure = published;
      } else {
        report_.warnings.push_back("Another sink failed too: " + published.error().Describe());
      }
    }
    return first_failure;
  }

  /// Times one of a sink's steps, and places its error.
  static Result<> Take(Output& output, const std::function<Result<>(FlowSink&)>& step) {
    const Clock::time_point start = Clock::now();
    Result<> taken = step(*output.sink);
    output.run.duration += Clock::now() - start;
    // A source or an expression has named its own step.
    if (taken || taken.error().where.starts_with("step ")) return taken;
    return Within("step " + output.run.name, std::move(taken));
  }

  const FlowDefinition& flow_;
  const Surroundings& surroundings_;
  const CopyContext& context_;
  FlowReport& report_;
  Compilation compiled_;
  std::vector<OpenSource> sources_;
  std::vector<Output> outputs_;
};

}  // namespace

FlowReport RunFlow(const FlowDefinition& flow, const Surroundings& surroundings,
                   const CopyContext& context) {
  FlowReport report;
  FlowRun run(flow, surroundings, context, report);
  if (const Result<> done = run.Run(); !done) {
    const Fault fault = done.error().fault;
    const bool was_stopped = fault == Fault::kCancelled || fault == Fault::kTimedOut;
    report.error = was_stopped ? context.cancellation.Check().error_or(done.error())
                               : flow.Placed(done.error());
  }
  run.ReportSinks();
  return report;
}

}  // namespace haul::flow
