#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "database/dataset.h"
#include "database/procedure.h"
#include "database/session.h"

namespace haul {

struct Partitioning {
  enum class By : std::uint8_t { kNothing, kTable, kRange };

  By by = By::kNothing;
  std::string column;  ///< Empty for the first of the primary key.
  std::string lowest;  ///< Either is empty if it is to be found.
  std::string highest;
  std::vector<std::string> names;  ///< Of physical partitions; empty for all.
};

/// What a Copy or a Lookup reads from a database: a table, a query or a procedure's result.
struct DatabaseSource {
  struct Cut {
    std::vector<std::string> queries;  ///< Together they give each row once.
    std::string snapshot;              ///< From Connection::ShareSnapshot().
  };

  /// Those of a `source` that From() reads.
  static Properties Settings();
  static Result<DatabaseSource> From(TableDataset dataset, const Node& settings);

  /// Whether it is sure to change nothing, so that it may be cut short or run again.
  [[nodiscard]] bool OnlyReads() const;

  [[nodiscard]] bool needs_transaction() const {
    return partitioning.by != Partitioning::By::kNothing || isolation != Isolation::kDefault;
  }

  [[nodiscard]] std::string Place() const;
  [[nodiscard]] std::vector<std::string> Warnings() const;

  TableDataset dataset;
  std::string query;
  std::optional<ProcedureCall> procedure;
  Isolation isolation = Isolation::kDefault;
  TimeLimit time_limit;
  Partitioning partitioning;
  std::size_t parts = 4;  ///< How many ranges to cut, and how many partitions to read at once.
  std::size_t most_connections = SIZE_MAX;
  std::optional<Cut> cut;  ///< If it is to read only some partitions, which another has cut.
};

}  // namespace haul
