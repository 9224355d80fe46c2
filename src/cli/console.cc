#include "cli/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/process.h"

namespace haul {
namespace {

constexpr auto kTick = std::chrono::milliseconds(100);

std::string Summarise(const ActivityRun& run) {
  std::string line = fmt::format("{}: {}", TitleOf(run), StatusName(run.status));
  if (run.is_reused) return line + " in the earlier run.";
  if (!run.is_instant) line += " in " + Elapsed(run.period.duration);
  if (!run.stand_in.empty()) line += ", by a stand-in";
  return line + (run.figures.empty() ? "" : ": " + run.figures) + '.';
}

/// A loop's bookkeeping would drown the rest.
bool IsWorthALine(const ActivityRun& run) {
  const bool went_well = run.status == Status::kSucceeded || run.status == Status::kSkipped ||
                         run.status == Status::kInactive;
  return !went_well || !run.is_instant || (run.iteration.empty() && run.run->parent == nullptr);
}

}  // namespace

Console::Console(bool prints_results)
    : prints_results_(prints_results), is_terminal_(isatty(STDERR_FILENO) != 0) {
  if (!is_terminal_) return;
  ticker_ = std::jthread([this](const std::stop_token& stop) {
    while (Cancellation(stop).Sleep(kTick)) {
      const std::scoped_lock lock(mutex_);
      tree_.Draw();
    }
  });
}

Console::~Console() {
  ticker_ = {};
  tree_.Erase();
}

void Console::PipelineEnded(const PipelineRun& run) {
  if (run.parent == nullptr || !run.caller_id.empty() || run.status == Status::kSucceeded) return;
  const std::scoped_lock lock(mutex_);
  tree_.Erase();
  PrintNotice(fmt::format("warning: {} Nothing waited for it, so that fails no other run.",
                          Summarise(run)));
}

void Console::ActivityStarted(const ActivityRun& run) {
  const std::scoped_lock lock(mutex_);
  if (is_terminal_) tree_.Add(run);
}

void Console::Progressed(const ActivityRun& run, const Progress& progress) {
  if (!is_terminal_) return;
  const std::scoped_lock lock(mutex_);
  tree_.Update(run, progress);
  tree_.Draw();
}

void Console::ActivityEnded(const ActivityRun& run) {
  const std::scoped_lock lock(mutex_);
  tree_.Remove(run);
  const bool has_line = prints_results_ && IsWorthALine(run);
  if (has_line || !run.notices.empty() || !run.cause.empty()) tree_.Erase();
  for (const std::string& notice : run.notices) PrintNotice(TitleOf(run) + ": " + notice);
  if (!run.cause.empty()) PrintNotice(TitleOf(run) + ": " + run.cause);
  if (has_line) PrintResult(Summarise(run));
}

std::string Summarise(const PipelineRun& run) {
  return fmt::format("Pipeline {}: {} in {}. Run {}.", Quote(run.pipeline), StatusName(run.status),
                     Elapsed(run.period.duration), run.id);
}

}  // namespace haul
