#pragma once

#include <functional>
#include <string>
#include <vector>

#include "database/connection.h"
#include "types/checksum.h"

namespace haul {

/// The checksums of a load's rows, on their way in or as a query gives them back. They leave out
/// the columns that the server respells.
class RowSums {
 public:
  explicit RowSums(SqlColumns columns);

  /// Those that the checksums cover.
  [[nodiscard]] const Schema& schema() const { return checked_; }

  void Add(const Batch& batch, Checksums& sums);

  /// Gives `take` the checksum of each row. It is slow.
  void ForEachRow(Batch batch, const std::function<void(std::uint64_t)>& take);

  /// Gives `take` the result of a query for all the columns, as if those rows were going in.
  Result<> Scan(Connection& connection, const std::string& query,
                const std::function<void(const Batch&)>& take) const;

  Result<Checksums> OfQuery(Connection& connection, const std::string& query);

  /// Fails with kInconsistent, and the column, unless they are the same.
  [[nodiscard]] Result<> Compare(Checksums written, Checksums read) const;

 private:
  SqlColumns columns_;
  Schema schema_;
  Schema checked_;
  Checksummer summer_;
  Batch subset_;
};

/// What a table has gained between two readings.
Checksums Gain(const Checksums& before, Checksums after);

}  // namespace haul
