#include "copy/copy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "copy/cluster/brief.h"
#include "copy/ends.h"
#include "copy/warehouse/warehousing.h"
#include "factory/legacy.h"
#include "pipeline/activities/kinds.h"
#include "pipeline/flow.h"
#include "pipeline/secrecy.h"
#include "store/path.h"

namespace haul {
namespace {

using Verb = Effect::Verb;

constexpr std::size_t kMostCausesShown = 10;

std::string FiguresOf(const CopyReport& report, const CopyDefinition& copy) {
  const auto describe = [](const auto& end, std::int64_t files, std::int64_t bytes) {
    return fmt::format("{} ({})", end.is_table ? end.store_type : Count(files, "file"),
                       ByteSize(static_cast<double>(bytes)));
  };
  const std::string written = describe(copy.sink, report.files_written, report.bytes_written);
  std::vector<std::string> figures = {
      copy.is_as_is
          ? written
          : fmt::format("{} from {} to {}", Count(report.rows_copied, "row"),
                        describe(copy.source, report.files_read, report.bytes_read), written)};
  const auto add = [&](std::int64_t count, std::string_view noun, std::string_view what) {
    if (count > 0) figures.push_back(fmt::format("{} {}", Count(count, noun), what));
  };
  add(report.files_resumed, "file", "done by an earlier run");
  add(report.files_deleted, "source file", "deleted");
  add(report.rows_skipped, "row", "skipped");
  add(report.files_skipped, "file", "skipped");
  if (report.scale_out) add(report.scale_out->tasks, "task", "on Spark");
  if (copy.warehousing) figures.push_back("by " + report.load_method);
  if (report.verification.has_run) figures.emplace_back("verified");
  return fmt::format("{}", fmt::join(figures, ", "));
}

std::vector<std::string> NoticesOf(const CopyReport& report) {
  std::vector<std::string> lines;
  for (const std::string& warning : report.warnings) lines.push_back("warning: " + warning);
  if (report.scale_out && !report.scale_out->reason_to_stay.empty()) {
    lines.push_back(
        fmt::format("ran on the driver alone, as {}.", report.scale_out->reason_to_stay));
  }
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
  return lines;
}

CopyReport RunAnywhere(const CopyDefinition& copy, const Request& request,
                       const ActivityContext& context) {
  Cluster* cluster = context.flow.cluster();
  if (cluster == nullptr) return RunCopy(copy, context);
  const Result<Json> brief = BriefOf(request.activity, request.properties, request.surroundings);
  if (!brief) return {.error = brief.error()};
  NoteSecureStrings(*brief, request.surroundings.secrets);
  const ScaleOut scale_out = {
      .cluster = *cluster, .brief = *brief, .handles_secret = context.flow.handles_secret()};
  return RunCopy(copy, context, &scale_out);
}

Outcome Run(const CopyDefinition& copy, const Request& request, const ActivityContext& context) {
  const CopyReport report = RunAnywhere(copy, request, context);
  Outcome outcome{
      .output = OutputOf(report, copy), .error = report.error, .notices = NoticesOf(report)};
  if (!report.error || report.files_written > 0) outcome.figures = FiguresOf(report, copy);
  if (!report.error) {
    outcome.on_recorded = CommitForgetter(copy, context);
    return outcome;
  }
  outcome.error_message = ErrorChain(*report.error);
  outcome.output["errors"][0]["Message"] =
      Requote(context.secrets.Redact(outcome.error_message), false, '\'');
  const Fault fault = report.error->fault;
  if (fault != Fault::kCancelled && fault != Fault::kTimedOut) outcome.error_code = "2200";
  return outcome;
}

std::vector<Effect> EffectsOf(const CopyDefinition& copy) {
  const std::string source = copy.source.selection.Describe(*copy.source.store);
  const Sink& sink = copy.sink;
  const std::string path = JoinPath(sink.folder, sink.file_name.empty() ? "*" : sink.file_name);
  std::vector<Effect> effects = {{.verb = Verb::kReads, .object = source},
                                 {.verb = Verb::kWrites, .object = sink.store->Describe(path)}};
  if (LoadsPool(copy)) effects.back().object += ", by " + LoadMethodOf(copy);
  if (copy.warehousing && copy.warehousing->stage) {
    const Warehousing::Stage& stage = *copy.warehousing->stage;
    effects.emplace_back(Verb::kWrites, "a staged file in " + stage.store->Describe(stage.folder));
  }
  for (const std::optional<LogPlace>& log : {copy.log.place, copy.log.redirect}) {
    if (log) effects.emplace_back(Verb::kWrites, "logs in " + log->store->Describe(log->folder));
  }
  if (copy.source.deletes_files) effects.emplace_back(Verb::kDeletes, source);
  return effects;
}

Result<Task> PrepareCopy(const Request& request) {
  CopyDefinition copy =
      HAUL_TRY(CopyDefinition::From(request.activity, request.properties, request.surroundings));
  Task task{.effects = EffectsOf(copy), .warnings = copy.warnings, .repeats_warnings = true};
  task.run = std::bind_front(Run, std::move(copy), std::cref(request));
  return task;
}

/// Each end by itself, as one that fails would hide the other.
std::vector<Error> ProblemsOfEnds(const Request& request) {
  const Surroundings& around = request.surroundings;
  std::vector<Error> problems;
  const auto check = [&](const char* list, const char* end, const auto& read) {
    const auto checked = [&]() -> Result<> {
      for (const Node& reference :
           HAUL_TRY(HAUL_TRY(request.activity[list].Resolved(around.scope)).Elements())) {
        const Dataset dataset =
            HAUL_TRY(FollowDataset(around.factory, reference, around.scope, around.secrets));
        HAUL_TRY(read(HAUL_TRY(Modernised(dataset, false)), request.properties[end], around));
      }
      return {};
    }();
    if (!checked) problems.push_back(checked.error());
  };
  check("inputs", "source", ReadSource);
  check("outputs", "sink", ReadSink);
  return problems;
}

}  // namespace

ActivityKind CopyActivity() {
  return {.type = "Copy",
          .properties = CopyProperties(),
          .prepare = PrepareCopy,
          .more_problems = ProblemsOfEnds};
}

}  // namespace haul
