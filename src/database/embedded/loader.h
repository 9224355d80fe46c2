#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "database/connection.h"
#include "database/embedded/session.h"

namespace haul::embedded {

struct LoadPlan {
  SqlColumns columns;
  std::string insert;  ///< As DuckConnection::Insert() takes it.

  /// Runs after the last row and, if `step_rows` is not 0, after every so many.
  std::function<Result<>()> step = [] { return Result<>(); };
  std::int64_t step_rows = 0;
};

/// `plan` is made once it is the load's turn to write.
Result<std::unique_ptr<Loader>> StartLoad(Session& session,
                                          const std::function<Result<LoadPlan>()>& plan);

}  // namespace haul::embedded
