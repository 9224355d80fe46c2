#pragma once

#include <arrow-adbc/adbc.h>
#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"

namespace haul {

/// From DuckDB's message. It is kBadData if a value or a constraint is at fault.
Error DuckError(std::string_view message);

Result<> FromDuck(const arrow::Status& status);

template <typename T>
Result<T> FromDuck(arrow::Result<T> result) {
  HAUL_TRY(FromDuck(result.status()));
  return std::move(result).ValueUnsafe();
}

/// An instance of DuckDB, in memory. Its library, which is large, is loaded only now.
class DuckDb {
 public:
  static Result<std::shared_ptr<DuckDb>> Open();

  DuckDb() = default;
  DuckDb(const DuckDb&) = delete;
  DuckDb& operator=(const DuckDb&) = delete;
  ~DuckDb();

 private:
  friend class DuckConnection;

  AdbcDatabase database_{};
};

class DuckConnection {
 public:
  static Result<std::unique_ptr<DuckConnection>> Open(std::shared_ptr<DuckDb> database);

  explicit DuckConnection(std::shared_ptr<DuckDb> database) : database_(std::move(database)) {}
  DuckConnection(const DuckConnection&) = delete;
  DuckConnection& operator=(const DuckConnection&) = delete;
  ~DuckConnection();

  /// The last statement's rows, as they come. The reader must not outlive the connection.
  Result<std::shared_ptr<arrow::RecordBatchReader>> Query(const std::string& sql);

  /// Returns the rows that the last statement changed.
  Result<std::int64_t> Execute(const std::string& sql);

  /// To a table that exists, or to a temporary one, which is made if need be, if `schema` is empty.
  /// The driver does not report a constraint that the last rows break.
  Result<> Append(const std::string& schema, const std::string& table,
                  arrow::RecordBatchVector rows);

  /// Any thread may call this.
  void Interrupt();

 private:
  Result<std::shared_ptr<AdbcStatement>> NewStatement();

  std::shared_ptr<DuckDb> database_;
  AdbcConnection connection_{};
};

}  // namespace haul
