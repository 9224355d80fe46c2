#include "logs/log_summary.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "types/time_text.h"

namespace haul {
namespace {

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Result<> AddEntryCounts(const LogFolder& logs, const LoggedRun& run, Json& row) {
  std::int64_t files_copied = 0;
  std::int64_t files_skipped = 0;
  std::int64_t rows_skipped = 0;
  for (const std::string& file : run.files) {
    HAUL_TRY(logs.ForEachEntry(file, [&](const LogEntry& entry) -> Result<> {
      const Json time = IsoTimestamp(entry.time);
      if (row["start"].is_null() || time < row["start"]) row["start"] = time;
      files_copied +=
          entry.operation == "FileWrite" && entry.message.contains("File is successfully copied")
              ? 1
              : 0;
      files_skipped += entry.operation == "FileSkip" ? 1 : 0;
      rows_skipped += entry.operation == "TabularRowSkip" ? 1 : 0;
      return {};
    }));
  }
  // At the level Warning, copied files leave no entry.
  if (files_copied > 0) row["filesWritten"] = files_copied;
  row["filesSkipped"] = files_skipped;
  row["rowsSkipped"] = rows_skipped;
  return {};
}

Result<Json> Summarise(const LogFolder& logs, const LoggedRun& run) {
  const auto recorded = [&](const std::string& pointer, const Json& fallback = nullptr) {
    const Json::json_pointer path(pointer);
    return run.record && run.record->contains(path) ? run.record->at(path) : fallback;
  };
  Json row = {
      {"start", recorded("/start")},
      {"pipelineName", OrNull(run.identity.pipeline_name)},
      {"activityName", run.identity.activity_name},
      {"status", recorded("/status")},
      {"filesWritten", recorded("/output/filesWritten")},
      {"filesSkipped", recorded("/output/filesSkipped", 0)},
      {"rowsCopied", recorded("/output/rowsCopied")},
      {"rowsSkipped", recorded("/output/rowsSkipped", 0)},
      {"verification", recorded("/output/dataConsistencyVerification/VerificationResult")},
      {"inconsistentData", recorded("/output/dataConsistencyVerification/InconsistentData")},
      {"pipelineRunId", OrNull(run.identity.pipeline_run_id)},
      {"activityRunId", run.identity.activity_run_id}};
  if (recorded("/output").is_null()) HAUL_TRY(AddEntryCounts(logs, run, row));
  return row;
}

}  // namespace

Result<ResultRows> SummariseLogs(const LogFolder& logs) {
  ResultRows summary;
  for (const LoggedRun& run : logs.runs()) {
    const Json row = HAUL_TRY(Summarise(logs, run));
    summary.columns = KeysOf(row);
    std::vector<std::string>& cells = summary.rows.emplace_back();
    for (const Json& value : row) cells.push_back(Dump(value));
  }
  std::ranges::sort(summary.rows);
  return summary;
}

}  // namespace haul
