#include "flow/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"

namespace haul::flow {
namespace {

/// The steps that lead to one, and itself, in lower case.
std::set<std::string> Upstream(const Script& script, const std::string& name) {
  std::set<std::string> found;
  for (std::vector<std::string> open = {name}; !open.empty();) {
    const std::string next = ToLower(open.back().substr(0, open.back().find('@')));
    open.pop_back();
    if (!found.insert(next).second) continue;
    for (const Step& step : script.steps) {
      if (EqualsIgnoringCase(step.name, next)) open.append_range(step.inputs);
    }
  }
  return found;
}

Json MetricsOf(const FlowReport::SinkRun& sink, const FlowReport& report, const Script& script) {
  Json metrics = {
      {"rowsWritten", sink.done.rows_written},
      {"sinkProcessingTime", std::chrono::round<std::chrono::milliseconds>(sink.duration).count()},
      {"sources", Json::object()}};
  const std::set<std::string> upstream = Upstream(script, sink.name);
  for (const auto& [source, rows] : report.rows_read) {
    if (upstream.contains(ToLower(source))) metrics["sources"][source]["rowsRead"] = rows;
  }
  Json own = Json::object();
  if (sink.done.files_written > 0) own["filesWritten"] = sink.done.files_written;
  if (!sink.done.load_method.empty()) own["loadMethod"] = sink.done.load_method;
  for (const auto& [figure, count] : sink.done.table_figures) own[figure] = count;
  if (!own.empty()) metrics["haul"] = std::move(own);
  return metrics;
}

/// What the monitor draws.
Json StepsOf(const FlowReport& report, const Script& script) {
  std::map<std::string, std::int64_t> counts = report.rows_read;
  for (const auto& [stream, rows] : report.stream_rows) counts[stream] = rows;
  for (const FlowReport::SinkRun& sink : report.sinks) {
    if (sink.is_published) counts[sink.name] = sink.done.rows_written;
  }
  Json steps = Json::array();
  for (const Step& step : script.steps) {
    Json drawn = {{"name", step.name}, {"type", step.call.text}, {"inputs", step.inputs}};
    if (const auto rows = counts.find(step.name); rows != counts.end())
      drawn["rows"] = rows->second;
    for (const std::string& branch : step.branches) {
      const auto rows = counts.find(step.name + '@' + branch);
      if (rows != counts.end()) drawn["branches"][branch] = rows->second;
    }
    steps.push_back(std::move(drawn));
  }
  return steps;
}

}  // namespace

Json OutputOf(const FlowReport& report, const FlowDefinition& flow) {
  Json status = {{"computeAcquisitionDuration", 0}, {"metrics", Json::object()}};
  for (const FlowReport::SinkRun& sink : report.sinks) {
    if (!sink.is_published) continue;
    status["metrics"][sink.name] = MetricsOf(sink, report, flow.script);
    if (const Json& rows = sink.done.returned; !rows.is_null()) {
      status["output"][sink.name] = {{"value", rows}, {"count", rows.size()}};
    }
  }
  Json own = {{"steps", StepsOf(report, flow.script)}};
  for (const auto& [step, column, count] : report.failed_conversions) {
    own["failedConversions"].push_back({{"step", step}, {"column", column}, {"count", count}});
  }
  if (!report.warnings.empty()) own["warnings"] = report.warnings;
  return {{"runStatus", std::move(status)}, {"haul", std::move(own)}};
}

std::string FiguresOf(const FlowReport& report) {
  std::vector<std::string> figures;
  for (const FlowReport::SinkRun& sink : report.sinks) {
    if (!sink.is_published) continue;
    const std::string& method = sink.done.load_method;
    figures.push_back(fmt::format("{} to {}{}", Count(sink.done.rows_written, "row"), sink.name,
                                  method.contains("COPY") ? " by " + method : ""));
  }
  if (figures.empty()) return "";
  const std::int64_t read =
      std::ranges::fold_left(report.rows_read | std::views::values, 0L, std::plus());
  return fmt::format("{} read, {}", Count(read, "row"), fmt::join(figures, ", "));
}

}  // namespace haul::flow
