#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "pipeline/record.h"

namespace haul {

/// What the history does not keep: how copies get on, and totals. Any thread may use it.
class Meter final : public Observer {
 public:
  void PipelineEnded(const PipelineRun& run) override;
  void Progressed(const ActivityRun& run, const Progress& progress) override;
  void ActivityEnded(const ActivityRun& run) override;

  /// Of one of the latest copies: `[{"seconds", "phase", "bytes", "totalBytes", "rows"}]`.
  [[nodiscard]] Json SamplesOf(const std::string& activity_run_id) const;

  /// In Prometheus' text format.
  [[nodiscard]] std::string Totals() const;

 private:
  struct Sample {
    double seconds = 0;
    Progress progress;
  };

  struct Series {
    std::vector<Sample> samples;
    double spacing = 0.02;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Series> series_;
  std::deque<std::string> ended_;
  std::map<std::string_view, std::map<std::string, double>> totals_;  // By name, then by labels.
};

}  // namespace haul
