#include "cli/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"

namespace haul {
namespace {

constexpr std::size_t kMostCausesShown = 10;

std::string Title(const Activity& activity) {
  return fmt::format("{} {}", activity.type, Quote(activity.name));
}

std::string Elapsed(std::chrono::duration<double> duration) {
  const double seconds = duration.count();
  return seconds < 1 ? fmt::format("{:.0f} ms", seconds * 1000) : fmt::format("{:.1f} s", seconds);
}

std::string Figures(const CopyReport& report, const CopyDefinition& copy) {
  const auto files = [](std::int64_t count, std::int64_t bytes) {
    return fmt::format("{} ({})", Count(count, "file"), ByteSize(static_cast<double>(bytes)));
  };
  const std::string written = files(report.files_written, report.bytes_written);
  std::vector<std::string> figures = {
      copy.is_as_is ? written
                    : fmt::format("{} from {} to {}", Count(report.rows_copied, "row"),
                                  files(report.files_read, report.bytes_read), written)};
  const auto add = [&](std::int64_t count, std::string_view noun, std::string_view what) {
    if (count > 0) figures.push_back(fmt::format("{} {}", Count(count, noun), what));
  };
  add(report.files_resumed, "file", "done by an earlier run");
  add(report.files_deleted, "source file", "deleted");
  add(report.rows_skipped, "row", "skipped");
  add(report.files_skipped, "file", "skipped");
  if (report.verification.has_run) figures.emplace_back("verified");
  return fmt::format("{}", fmt::join(figures, ", "));
}

void AddSkips(const CopyReport& report, std::vector<std::string>& lines) {
  for (const SkipGroup& group :
       std::span(report.skips).first(std::min(report.skips.size(), kMostCausesShown))) {
    lines.push_back(fmt::format("skipped {} for {}{}. The first: {}",
                                Count(group.count, group.is_of_files ? "file" : "row"), group.code,
                                group.column.empty() ? "" : " in " + Quote(group.column),
                                group.first));
  }
  if (report.skips.size() > kMostCausesShown) {
    lines.push_back(fmt::format(
        "skipped more for {}.",
        Count(static_cast<std::int64_t>(report.skips.size() - kMostCausesShown), "other cause")));
  }
  if (!report.skips_kept_in.empty()) {
    lines.push_back("what it skipped is kept in " + report.skips_kept_in);
  }
}

}  // namespace

std::string Summarise(const ActivityRun& run) {
  const Activity& activity = *run.activity;
  const std::string outcome = fmt::format("{}: {}", Title(activity), StatusName(run.status));
  if (!activity.copy || run.status == Status::kSkipped) return outcome + '.';
  const bool has_figures = (run.status == Status::kSucceeded || run.report.files_written > 0) &&
                           !activity.policy.hides_output;
  return fmt::format("{} in {}{}.", outcome, Elapsed(run.report.duration),
                     has_figures ? ": " + Figures(run.report, *activity.copy) : "");
}

std::string NoticesOf(const ActivityRun& run) {
  const CopyReport& report = run.report;
  std::vector<std::string> lines;
  for (const std::string& warning : report.warnings) lines.push_back("warning: " + warning);
  AddSkips(report, lines);
  if (report.error && run.status != Status::kCancelled) {
    lines.push_back(fmt::format("{}: {}", report.error->code, report.error->Describe()));
  }
  for (std::string& line : lines) line.insert(0, Title(*run.activity) + ": ");
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string Summarise(const Pipeline& pipeline, const PipelineRun& run) {
  return fmt::format("Pipeline {}: {} in {}.", Quote(pipeline.name), StatusName(run.status),
                     Elapsed(run.duration));
}

}  // namespace haul
