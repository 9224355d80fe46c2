#include "copy/copy.h"

#include <algorithm>

#include "copy/byte_copy.h"
#include "copy/cluster/spread.h"
#include "copy/database_ends.h"
#include "copy/row_copy.h"
#include "copy/table_copy.h"
#include "copy/unpacking.h"

namespace haul {
namespace {

Result<> SelectAndCopy(CopyDefinition& copy, CopyContext context, const ScaleOut* scale_out,
                       CopyLog& log, CopyReport& report) {
  HAUL_TRY(log.Begin());
  std::unique_ptr<Spread> spread;
  if (scale_out != nullptr) spread = HAUL_TRY(Spread::For(copy, *scale_out, context, report));
  if (spread) context.slice_bytes = std::min(context.slice_bytes, spread->task_bytes());
  ResumeState resume(context.state_folder, copy.fingerprint);
  const Selection& selection = copy.source.selection;
  const auto unreachable = [&](const std::string& path, const Error& error) -> Result<> {
    const bool was_moved = error.fault == Fault::kNotFound && copy.source.deletes_files &&
                           resume.Find(path, *copy.sink.store);
    return was_moved ? Result<>()
                     : log.FileFailed({.entry = {.path = path},
                                       .relative_path = RelativeTo(path, selection.folder)},
                                      error);
  };
  std::vector<SourceFile> files =
      HAUL_TRY(SelectFiles(*copy.source.store, selection, context.cancellation, unreachable));
  files = HAUL_TRY(Unpack(copy.source, std::move(files), context.cancellation,
                          [&](const SourceFile& archive, const Error& error) {
                            return log.FileFailed(archive, error);
                          }));
  report.listing_duration = std::chrono::system_clock::now() - report.start;
  if (files.empty()) report.Warn("The source's settings select no file.");
  if (copy.sink.database) {
    HAUL_TRY(CopyToTable(std::move(files), copy, context, resume, log, report));
  } else {
    HAUL_TRY(copy.is_as_is
                 ? CopyBytes(files, copy, context, resume, log, report, spread.get())
                 : CopyRows(std::move(files), copy, context, resume, log, report, spread.get()));
  }
  if (!copy.sink.database) resume.Remove();
  return {};
}

}  // namespace

CopyReport RunCopy(const CopyDefinition& definition, const CopyContext& context,
                   const ScaleOut* scale_out) {
  CopyDefinition copy = definition;  // Its stores and formats change, for this run.
  OpenDatabaseSource(copy, context.cancellation);
  CopyReport report{.warnings = copy.warnings};
  CopyLog log(copy, context, report);
  if (const Result<> copied = SelectAndCopy(copy, context, scale_out, log, report); !copied) {
    report.error = copied.error();
  }
  report.verification.has_run |=
      copy.verifies && !report.error && !report.verification.is_unsupported;
  report.duration = std::chrono::system_clock::now() - report.start;
  if (const Result<> logged = log.Finish(); !logged) {
    report.skips_kept_in.clear();
    if (copy.log.is_reliable && !report.error) report.error = logged.error();
    report.Warn("The copy's log is incomplete: " + logged.error().Describe());
  }
  return report;
}

std::function<void()> CommitForgetter(const CopyDefinition& copy, const CopyContext& context) {
  if (!copy.sink.database) return [] {};
  return [resume = ResumeState(context.state_folder, copy.fingerprint)] { resume.Remove(); };
}

}  // namespace haul
