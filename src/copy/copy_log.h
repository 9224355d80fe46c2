#pragma once

#include <optional>
#include <string>

#include "copy/context.h"
#include "copy/report.h"
#include "copy/staged_texts.h"
#include "copy/work.h"

namespace haul {

/// The names in an activity run's log folder, beside ADF's `<GUID>_<n>.txt`.
inline constexpr const char* kRunRecordName = "run.json";
inline constexpr const char* kSkippedRowsName = "skipped-rows.jsonl";
inline constexpr const char* kSkippedTextFolder = "skipped-rows";

inline constexpr int kLogFormatVersion = 1;
inline constexpr std::string_view kLogHeader =
    "Timestamp,Level,OperationName,OperationItem,Message";

/// Accounts for what became of each file and skipped row: in the report, and in the log's folder.
/// If no log is set and something is skipped, that folder is in the run's state.
class CopyLog {
 public:
  /// When a file was worked on.
  struct Times {
    std::chrono::system_clock::time_point start;
    std::chrono::system_clock::time_point end;
  };

  CopyLog(const CopyDefinition& copy, const CopyContext& context, CopyReport& report);

  /// Fails at once if a log is set and cannot be written.
  Result<> Begin();

  Result<> FileCopied(const SourceFile& source, const std::string& sink_path, const Times& times);

  /// Fails with the error, placed in the file.
  Result<> FileFailedCopy(const SourceFile& source, const Error& error);

  /// Skips the file if the copy tolerates the error; otherwise as above.
  Result<> FileFailed(const SourceFile& source, const Error& error, std::int64_t bytes_read = 0);
  Result<> FileSkipped(const SourceFile& source, const Error& error, std::int64_t bytes_read = 0);

  /// Those that a database has refused come after all others, and are kept in files of their own.
  Result<> RowsSkipped(const SourceFile& source, const Rejects& rejects, bool are_refused = false);

  /// Makes the entries so far durable, if anything is skipped or the log must be reliable.
  /// After that, no more rows can be skipped.
  Result<> Checkpoint();

  /// Writes the rest, with the final record of the run.
  Result<> Finish();

 private:
  [[nodiscard]] bool is_kept() const { return copy_.log.place || !report_.skips.empty(); }

  Result<> AddEntry(std::chrono::system_clock::time_point time,
                    std::string_view level_and_operation, std::string_view item,
                    const std::string& message);
  Result<> BeginEntries();
  Result<> AddFileRecord(const SourceFile& source, std::string_view inconsistency,
                         const std::string& reason);
  Result<> KeepRow(const SourceFile& source, const BadRow& row, const Error& placed);
  bool NoteInconsistency(const Error& error, Verification::Inconsistency outcome);
  void CountSkip(bool is_file, const std::string& column, const Error& error);
  [[nodiscard]] Json RunRecord(std::string_view status) const;
  Result<> Publish();

  const CopyDefinition& copy_;
  const CopyContext& context_;
  CopyReport& report_;
  const std::string guid_;
  StagedTexts texts_;
  std::optional<StagedTexts> redirected_;
  std::string entries_name_;
  int entries_files_ = 0;
  std::string skipped_text_name_;
  bool has_unpublished_skips_ = false;
  std::string line_;
};

}  // namespace haul
