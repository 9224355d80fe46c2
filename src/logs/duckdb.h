#pragma once

#include <arrow-adbc/adbc.h>
#include <arrow/type_fwd.h>

#include <memory>
#include <string>

#include "logs/result_table.h"

namespace haul {

/// A DuckDB database in memory. Its library, which is large, is loaded only now.
class DuckDb {
 public:
  static Result<std::unique_ptr<DuckDb>> Open();

  DuckDb() = default;
  DuckDb(const DuckDb&) = delete;
  DuckDb& operator=(const DuckDb&) = delete;
  ~DuckDb();

  /// Creates the table if need be.
  Result<> Append(const std::string& table, const arrow::RecordBatch& rows);

  Result<> Query(const std::string& sql, const TakeRows& take);

 private:
  Result<> Check(AdbcStatusCode status);
  Result<std::shared_ptr<AdbcStatement>> NewStatement();

  AdbcError error_{};
  AdbcDatabase database_{};
  AdbcConnection connection_{};
};

}  // namespace haul
