#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "types/checksum.h"

namespace haul {

struct CopyDefinition;

/// The rows or files that were left out for one cause.
struct SkipGroup {
  bool is_of_files = false;
  std::string code;
  std::string column;
  std::int64_t count = 0;
  std::string first;  ///< The error of the first one.
};

struct Verification {
  enum class Inconsistency : std::uint8_t { kNone, kFound, kSkipped };

  bool has_run = false;
  bool is_unsupported = false;  ///< It was asked for, and the sink cannot be read back.
  Inconsistency inconsistency = Inconsistency::kNone;
  std::int64_t files = 0;  ///< Here and below: what was read back and found right.
  std::int64_t bytes = 0;
  std::int64_t rows = 0;
  std::uint64_t checksum = 0;  ///< The sum of the files' or the rows'.
  std::map<std::string, std::uint64_t> column_checksums;
  std::vector<std::string> unchecked_columns;  ///< The database respells their values.
};

/// How a copy ran that was offered a cluster.
struct ScaleOutFigures {
  std::string reason_to_stay;  ///< Why the driver did it alone, if so.
  std::int64_t tasks = 0;
  std::int64_t tasks_redone = 0;  ///< By the driver, as they had started inside a row.
  std::int64_t files_joined = 0;  ///< By the driver, from the fragments of several tasks.
};

/// What a copy did, as far as it came.
struct CopyReport {
  std::optional<Error> error;
  std::chrono::system_clock::time_point start = std::chrono::system_clock::now();
  std::chrono::duration<double> duration{};
  std::chrono::duration<double> listing_duration{};
  std::optional<std::chrono::duration<double>> staging_duration;  ///< Once a pool has its file.
  std::size_t parallel_copies = 1;

  std::int64_t bytes_read = 0;
  std::int64_t bytes_written = 0;
  std::int64_t files_read = 0;
  std::int64_t files_written = 0;
  std::int64_t files_skipped = 0;
  std::int64_t files_resumed = 0;  ///< Finished by an interrupted run, and not counted above.
  std::int64_t files_deleted = 0;
  std::int64_t rows_read = 0;
  std::int64_t rows_copied = 0;
  std::int64_t rows_skipped = 0;
  std::int64_t short_rows = 0;
  std::int64_t empty_collections = 0;
  std::map<std::string, std::int64_t> truncated_values;  ///< By column.
  std::map<std::string, std::int64_t> table_figures;     ///< Of a load: `rowsUpdated` and the like.
  std::string load_method;                               ///< Likewise: "bulk insert".

  std::optional<ScaleOutFigures> scale_out;
  Verification verification;
  std::vector<SkipGroup> skips;
  std::string log_path;       ///< In the log's store.
  std::string redirect_path;  ///< Likewise.
  std::string skips_kept_in;  ///< As users can open it.
  std::vector<std::string> warnings;

  void Warn(const std::string& warning);
  void WarnIfUnresumable(const Result<>& noted);
};

/// ADF's `ErrorCode=...` chain.
std::string ErrorChain(const Error& error);

/// The activity's `output`: ADF's fields, and haul's own under `haul`.
Json OutputOf(const CopyReport& report, const CopyDefinition& copy);

}  // namespace haul
