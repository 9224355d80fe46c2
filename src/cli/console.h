#pragma once

#include <mutex>
#include <thread>

#include "cli/live_tree.h"

namespace haul {

/// Shows a run: results on standard output, unless that is for JSON; warnings and errors on
/// standard error, and there too, if it is a terminal, the tree of what is running.
class Console final : public Observer {
 public:
  explicit Console(bool prints_results);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override;

  void PipelineEnded(const PipelineRun& run) override;
  void ActivityStarted(const ActivityRun& run) override;
  void Progressed(const ActivityRun& run, const Progress& progress) override;
  void ActivityEnded(const ActivityRun& run) override;

 private:
  const bool prints_results_;
  const bool is_terminal_;
  std::mutex mutex_;
  LiveTree tree_;
  std::jthread ticker_;
};

std::string Summarise(const PipelineRun& run);

}  // namespace haul
