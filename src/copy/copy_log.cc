#include "copy/copy_log.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "store/local_store.h"
#include "types/calendar.h"
#include "types/time_text.h"
#include "types/utf8.h"

namespace haul {
namespace {

using Clock = std::chrono::system_clock;

/// The record starts with its files, so that they can be written as they come.
constexpr const char* kRecordStart = "{\"files\": [";

StagedTexts LogFolder(const CopyDefinition& copy, const CopyContext& context) {
  const RunIdentity& run = context.run;
  const std::string folder =
      fmt::format("copyactivity-logs/{}/{}", run.activity_name, run.activity_run_id);
  if (copy.log.place) return {*copy.log.place, folder};
  return {{.store = OpenLocalStore(context.state_folder), .folder = "runs"},
          JoinPath(run.pipeline_run_id, folder)};
}

std::string SkippedTextStem(const SourceFile& source, std::size_t input) {
  constexpr std::size_t kLongestName = 240;  // Leaves room for the suffix in any store.
  const std::string& path = source.relative_path;
  const bool fits = NameOf(path).size() <= kLongestName;
  return fmt::format("{}/{}", kSkippedTextFolder,
                     fits ? path : JoinPath(ParentOf(path), fmt::format("file-{}", input + 1)));
}

std::string Now() { return IsoTimestamp(ToMoment(Clock::now())); }

}  // namespace

CopyLog::CopyLog(const CopyDefinition& copy, const CopyContext& context, CopyReport& report)
    : copy_(copy),
      context_(context),
      report_(report),
      guid_(NewGuid()),
      texts_(LogFolder(copy, context)) {
  if (copy.log.place) report.log_path = texts_.place().folder + '/';
  if (copy.log.redirect) redirected_.emplace(*copy.log.redirect, context.run.activity_run_id);
}

Result<> CopyLog::Begin() {
  if (!copy_.log.place) return {};
  // So that the entries of a run that is killed can still be traced to its pipeline.
  HAUL_TRY(texts_.Append(kRunRecordName, Dump(RunRecord("InProgress"), 2) + '\n'));
  HAUL_TRY(texts_.Close(kRunRecordName));
  return texts_.Publish();
}

Result<> CopyLog::FileCopied(const SourceFile& source, const std::string& sink_path,
                             const Times& times) {
  if (!copy_.log.place) return {};
  if (copy_.verifies) HAUL_TRY(AddFileRecord(source, "None", ""));
  if (!copy_.log.logs_copied_files) return {};
  const std::string& name = source.relative_path;
  const std::string sink_name = RelativeTo(sink_path, copy_.sink.folder);
  const Json details = {
      {"Path", name},
      {"ItemType", "File"},
      {"Size", source.entry.size},
      {"LastModified", IsoTimestamp(FromTicks<kNanosPerSecond>(source.entry.modified))},
      {"ETag", nullptr},
      {"ContentMD5", nullptr},
      {"ObjectName", NameOf(name)}};
  HAUL_TRY(AddEntry(times.start, "Info,FileRead", name,
                    fmt::format("Start to read file: {}", Dump(details))));
  HAUL_TRY(AddEntry(times.start, "Info,FileWrite", sink_name,
                    fmt::format("Start to write file from source file: {}.", name)));
  HAUL_TRY(AddEntry(times.end, "Info,FileRead", name, "Complete reading file successfully."));
  return AddEntry(
      times.end, "Info,FileWrite", sink_name,
      fmt::format("Complete writing file from source file: {}. File is successfully copied.",
                  name));
}

Result<> CopyLog::FileFailedCopy(const SourceFile& source, const Error& error) {
  if (NoteInconsistency(error, Verification::Inconsistency::kFound) && copy_.log.place) {
    HAUL_TRY(AddFileRecord(source, "Found", error.Describe()));
  }
  return Fail(error.fault == Fault::kBadData
                  ? error.Within(copy_.source.store->Describe(source.entry.path))
                  : error);
}

Result<> CopyLog::FileFailed(const SourceFile& source, const Error& error,
                             std::int64_t bytes_read) {
  return copy_.tolerance.SkipsFile(error) ? FileSkipped(source, error, bytes_read)
                                          : FileFailedCopy(source, error);
}

Result<> CopyLog::FileSkipped(const SourceFile& source, const Error& error,
                              std::int64_t bytes_read) {
  const bool is_inconsistent = NoteInconsistency(error, Verification::Inconsistency::kSkipped);
  ++report_.files_read;
  ++report_.files_skipped;
  CountSkip(true, "", error);
  HAUL_TRY(AddFileRecord(source, is_inconsistent ? "Skipped" : "None", error.Describe()));
  return AddEntry(
      Clock::now(), "Warning,FileSkip", source.relative_path,
      fmt::format("File is skipped after read {} bytes: {}", bytes_read, ErrorChain(error)));
}

Result<> CopyLog::RowsSkipped(const SourceFile& source, const Rejects& rejects, bool are_refused) {
  const std::string name =
      SkippedTextStem(source, rejects.input) + (are_refused ? ".sink.rejected" : ".rejected");
  if (name != skipped_text_name_) {
    HAUL_TRY(texts_.Close(std::exchange(skipped_text_name_, name)));
    HAUL_TRY(texts_.Append(name, rejects.heading));
  }
  const Clock::time_point now = Clock::now();
  for (const BadRow& row : rejects.rows) {
    Error placed = row.error;
    placed.where = source.relative_path + ", " + PlaceOf(row, *copy_.source.format);
    CountSkip(false, row.column, placed);
    HAUL_TRY(AddEntry(now, "Warning,TabularRowSkip", row.origin.values, ErrorChain(placed)));
    HAUL_TRY(KeepRow(source, row, placed));
  }
  return {};
}

Result<> CopyLog::KeepRow(const SourceFile& source, const BadRow& row, const Error& placed) {
  HAUL_TRY(texts_.Append(skipped_text_name_, row.origin.text));
  const Secrets& secrets = context_.secrets;
  HAUL_TRY(texts_.Append(
      kSkippedRowsName,
      fmt::format(R"({{"file":{},"line":{},"column":{},"errorCode":"{}","reason":{},"text":{}}})"
                  "\n",
                  Dump(secrets.Redact(source.relative_path)), row.origin.line,
                  row.column.empty() ? "null" : Dump(row.column), row.error.code,
                  Dump(secrets.Redact(row.error.Describe())), Dump(row.origin.text))));
  if (!redirected_) return {};
  line_ = row.origin.values + ",\"" + placed.code + "\",";
  AppendCsvField(secrets.Redact(placed.Describe()), line_);
  return redirected_->Append(guid_ + ".csv", line_ + "\r\n");
}

Result<> CopyLog::Checkpoint() {
  return copy_.log.is_reliable || has_unpublished_skips_ ? Publish() : Result<>();
}

Result<> CopyLog::Finish() {
  if (!is_kept()) return {};
  if (entries_files_ == 0) HAUL_TRY(BeginEntries());
  if (!report_.skips.empty()) {
    report_.skips_kept_in = texts_.place().store->Describe(texts_.place().folder);
  }
  const bool is_cancelled = report_.error && report_.error->fault == Fault::kCancelled;
  const char* status = is_cancelled ? "Cancelled" : "Failed";
  const std::string rest = Dump(RunRecord(report_.error ? status : "Succeeded"), 2).substr(1);
  HAUL_TRY(texts_.Append(
      kRunRecordName,
      fmt::format("{}],{}\n", texts_.IsOpen(kRunRecordName) ? "\n" : kRecordStart, rest)));
  HAUL_TRY(texts_.Close(kRunRecordName));
  return Publish();
}

Result<> CopyLog::Publish() {
  for (const std::string& name :
       {entries_name_, skipped_text_name_, std::string(kSkippedRowsName)}) {
    HAUL_TRY(texts_.Close(name));
  }
  HAUL_TRY(texts_.Publish());
  has_unpublished_skips_ = false;
  if (!redirected_ || !redirected_->IsOpen(guid_ + ".csv")) return {};
  report_.redirect_path = redirected_->place().store->Describe(redirected_->place().folder) + '/';
  HAUL_TRY(redirected_->Close(guid_ + ".csv"));
  return redirected_->Publish();
}

Result<> CopyLog::AddEntry(Clock::time_point time, std::string_view level_and_operation,
                           std::string_view item, const std::string& message) {
  HAUL_TRY(BeginEntries());
  line_ = fmt::format("{},{},", PlainTimestamp(ToMoment(time)), level_and_operation);
  AppendCsvField(ValidUtf8(context_.secrets.Redact(std::string(item))), line_);
  line_ += ',';
  AppendCsvField(ValidUtf8(context_.secrets.Redact(message)), line_);
  line_ += "\r\n";
  return texts_.Append(entries_name_, line_);
}

Result<> CopyLog::BeginEntries() {
  if (texts_.IsOpen(entries_name_)) return {};
  entries_name_ = fmt::format("{}_{}.txt", guid_, entries_files_++);
  return texts_.Append(entries_name_, fmt::format("{}\r\n", kLogHeader));
}

Result<> CopyLog::AddFileRecord(const SourceFile& source, std::string_view inconsistency,
                                const std::string& reason) {
  const bool was_checked = copy_.verifies && (reason.empty() || inconsistency != "None");
  Json record = {{"time", Now()},
                 {"name", source.relative_path},
                 {"verificationResult", was_checked ? "Verified" : "NotVerified"},
                 {"inconsistentData", inconsistency},
                 {"reason", reason.empty() ? Json() : Json(reason)}};
  context_.secrets.RedactAll(record);
  return texts_.Append(
      kRunRecordName,
      fmt::format("{}\n  {}", texts_.IsOpen(kRunRecordName) ? "," : kRecordStart, Dump(record)));
}

bool CopyLog::NoteInconsistency(const Error& error, Verification::Inconsistency outcome) {
  if (error.fault != Fault::kInconsistent || !copy_.verifies) return false;
  report_.verification.has_run = true;
  report_.verification.inconsistency = outcome;
  return true;
}

void CopyLog::CountSkip(bool is_file, const std::string& column, const Error& error) {
  has_unpublished_skips_ = true;
  std::vector<SkipGroup>& groups = report_.skips;
  auto group = std::ranges::find_if(groups, [&](const SkipGroup& known) {
    return known.code == error.code && known.column == column;
  });
  if (group == groups.end()) {
    group = groups.insert(
        group,
        {.is_of_files = is_file, .code = error.code, .column = column, .first = error.Describe()});
  }
  ++group->count;
}

Json CopyLog::RunRecord(std::string_view status) const {
  const auto end = [](const std::string& type, const Store& store, const std::string& folder,
                      const std::string& name) {
    return Json{{"type", type}, {"path", store.Describe(JoinPath(folder, name))}};
  };
  const Source& source = copy_.source;
  const Sink& sink = copy_.sink;
  Json record = {{"formatVersion", kLogFormatVersion},
                 {"pipelineName", context_.run.pipeline_name},
                 {"pipelineRunId", context_.run.pipeline_run_id},
                 {"activityName", context_.run.activity_name},
                 {"activityRunId", context_.run.activity_run_id},
                 {"status", status},
                 {"start", IsoTimestamp(ToMoment(report_.start))},
                 {"source", end(source.store_type, *source.store, source.selection.folder,
                                source.selection.file_name)},
                 {"sink", end(sink.store_type, *sink.store, sink.folder, sink.file_name)}};
  if (status != "InProgress") {
    record["durationInMs"] = std::llround(report_.duration.count() * 1000);
    record["output"] = OutputOf(report_, copy_);
  }
  context_.secrets.RedactAll(record);
  return record;
}

}  // namespace haul
