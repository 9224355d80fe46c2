#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "database/connection.h"
#include "database/embedded/session.h"

namespace haul::embedded {

/// The temporary table through which rows go. Its columns are called c1, c2 and so on.
inline constexpr std::string_view kStagedRows = "haul$rows";

struct LoadPlan {
  SqlColumns columns;
  std::string schema;  ///< Empty for a temporary table.
  std::string table;

  /// Takes rows from kStagedRows to the table. Without it they are appended straight, for which
  /// `columns` must be all of the table's, in order, and DuckDB must have no constraint to check.
  std::string insert;

  /// Runs after the last row and, if `step_rows` is not 0, after every so many.
  std::function<Result<>()> step = [] { return Result<>(); };
  std::int64_t step_rows = 0;
};

/// `plan` is made once it is the load's turn to write.
Result<std::unique_ptr<Loader>> StartLoad(Session& session,
                                          const std::function<Result<LoadPlan>()>& plan);

}  // namespace haul::embedded
