#pragma once

#include <cstdint>
#include <functional>

#include "database/connection.h"

namespace haul {

/// Rows of a load, by their numbers from 0.
struct RowRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

using RowRefusal = std::function<Result<>(std::int64_t row, const Error& why)>;

/// Writes all rows of a range that the server takes. It tries them under a savepoint, and where
/// that is refused, each half: so of two rows with one key, the first stays.
Result<> Sift(Connection& connection, RowRange rows, const std::function<Result<>(RowRange)>& write,
              const RowRefusal& refuse);

}  // namespace haul
