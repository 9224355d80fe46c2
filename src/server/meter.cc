#include "server/meter.h"

#include <fmt/format.h>

#include <array>

namespace haul {
namespace {

constexpr std::size_t kMostSamples = 200;
constexpr std::size_t kMostEndedSeries = 1000;

std::string Label(std::string_view name, std::string_view value) {
  std::string label = fmt::format("{}=\"", name);
  for (const char c : value) {
    if (c == '"' || c == '\\' || c == '\n') label += '\\';
    label += c == '\n' ? 'n' : c;
  }
  return label + '"';
}

}  // namespace

void Meter::PipelineEnded(const PipelineRun& run) {
  const std::string labels =
      Label("pipeline", run.pipeline) + ',' + Label("status", StatusName(run.status));
  const std::scoped_lock lock(mutex_);
  totals_["haul_pipeline_runs_total"][labels] += 1;
  totals_["haul_pipeline_run_seconds_total"][labels] += run.period.duration.count();
}

void Meter::Progressed(const ActivityRun& run, const Progress& progress) {
  const std::chrono::duration<double> elapsed = std::chrono::system_clock::now() - run.period.start;
  const std::scoped_lock lock(mutex_);
  auto& [samples, spacing] = series_[run.id];
  // The last is always the latest, and stays once it is far enough from the one before.
  const std::size_t count = samples.size();
  if (count >= 2 && samples[count - 1].seconds - samples[count - 2].seconds < spacing &&
      samples.back().progress.phase == progress.phase) {
    samples.pop_back();
  }
  samples.emplace_back(elapsed.count(), progress);
  if (samples.size() < kMostSamples) return;
  for (std::size_t i = 0; i < kMostSamples / 2; ++i) samples[i] = samples[2 * i + 1];
  samples.resize(kMostSamples / 2);
  spacing *= 2;
}

void Meter::ActivityEnded(const ActivityRun& run) {
  constexpr auto kOfCopies = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"rowsCopied", "haul_rows_copied_total"},
       {"rowsSkipped", "haul_rows_skipped_total"},
       {"dataWritten", "haul_bytes_written_total"}});
  const std::scoped_lock lock(mutex_);
  totals_["haul_activity_runs_total"]
         [Label("type", run.type) + ',' + Label("status", StatusName(run.status))] += 1;
  if (!series_.contains(run.id) && (run.type != "Copy" || run.is_reused)) return;
  for (const auto& [field, name] : kOfCopies) {
    const Json* count = FindMember(run.output, field);
    if (count != nullptr && count->is_number())
      totals_[name][Label("pipeline", run.run->pipeline)] += count->get<double>();
  }
  ended_.push_back(run.id);
  if (ended_.size() <= kMostEndedSeries) return;
  series_.erase(ended_.front());
  ended_.pop_front();
}

Json Meter::SamplesOf(const std::string& activity_run_id) const {
  const std::scoped_lock lock(mutex_);
  Json samples = Json::array();
  const auto found = series_.find(activity_run_id);
  if (found == series_.end()) return samples;
  for (const auto& [seconds, progress] : found->second.samples) {
    samples.push_back({{"seconds", seconds},
                       {"phase", progress.phase},
                       {"bytes", progress.bytes},
                       {"totalBytes", progress.total_bytes},
                       {"rows", progress.rows}});
  }
  return samples;
}

std::string Meter::Totals() const {
  const std::scoped_lock lock(mutex_);
  std::string text;
  for (const auto& [name, by_labels] : totals_) {
    text += fmt::format("# TYPE {} counter\n", name);
    for (const auto& [labels, total] : by_labels)
      text += fmt::format("{}{{{}}} {}\n", name, labels, total);
  }
  return text;
}

}  // namespace haul
