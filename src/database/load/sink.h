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
};

/// How a Copy writes to a table.
struct DatabaseSink {
  /// Those of a `sink` that From() reads.
  static Properties Settings();
  static Result<DatabaseSink> From(TableDataset dataset, const Node& settings);

  [[nodiscard]] std::string Place() const;

  /// With what a failure could leave behind.
  [[nodiscard]] std::vector<std::string> Warnings() const;

  TableDataset dataset;
  std::string pre_copy_script;
  bool creates_table = false;
  std::optional<Upsert> upsert;
  std::optional<RowProcedure> procedure;
  std::int64_t batch_rows = 0;
  TimeLimit batch_time_limit;
  bool locks_table = false;
};

/// When a `preCopyScript` can run.
enum class ScriptTime : std::uint8_t {
  kInTransaction,
  kAfterInterim,  ///< It cannot be rolled back, so it waits until the rows are on the server.
  kFirst,         ///< Nor can it wait, as it may make the table.
};

ScriptTime TimeOf(std::string_view script, const Dialect& dialect);

}  // namespace haul
