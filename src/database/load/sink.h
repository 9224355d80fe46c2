#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "database/dataset.h"
#include "database/session.h"

namespace haul {

struct Upsert {
  std::vector<std::string> keys;              ///< Empty for the primary key.
  std::optional<std::string> interim_schema;  ///< If the interim table is to be a real one.
  bool has_changes = false;                   ///< Each row says what Change it is.
  bool inserts_keys = true;                   ///< If not, the server gives new rows theirs.
};

/// When a `preCopyScript` can run.
enum class ScriptTime : std::uint8_t {
  kInTransaction,
  kAfterInterim,  ///< It cannot be rolled back, so it waits until the rows are on the server.
  kFirst,         ///< Nor can it wait, as it may make the table.
};

ScriptTime TimeOf(std::string_view script, const Dialect& dialect);

/// What a row asks of its table, in a load whose rows say so.
enum class Change : std::uint8_t { kInsert, kUpdate, kUpsert, kDelete };

/// The last two columns of such a load: each row's Change, and its place in the order of rows.
inline constexpr const char* kChangeColumn = "haul_row_change";
inline constexpr const char* kNumberColumn = "haul_row_number";

enum class TableAction : std::uint8_t { kNone, kTruncate, kRecreate };

/// How a Copy or a data flow writes to a table.
struct DatabaseSink {
  /// Those of a `sink` that From() reads.
  static Properties Settings();
  static Result<DatabaseSink> From(TableDataset dataset, const Node& settings);

  [[nodiscard]] std::string Place() const;

  /// With what a failure could leave behind.
  [[nodiscard]] std::vector<std::string> Warnings() const;

  /// When the earliest of `scripts_before` must run.
  [[nodiscard]] ScriptTime script_time() const;

  TableDataset dataset;
  std::vector<std::string> scripts_before;
  std::string_view scripts_property = "preCopyScript";  ///< What messages call those.
  TableAction action = TableAction::kNone;              ///< It follows them.
  std::vector<std::string> scripts_after;
  bool creates_table = false;
  std::optional<Upsert> upsert;
  std::optional<RowProcedure> procedure;
  std::int64_t batch_rows = 0;
  TimeLimit batch_time_limit;
  bool locks_table = false;
};

}  // namespace haul
