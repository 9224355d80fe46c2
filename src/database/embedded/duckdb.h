#pragma once

#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "database/duck/c_api.h"

namespace haul {

/// What the statement of DuckConnection::Insert() calls its rows.
inline constexpr std::string_view kGivenRows = "haul$rows";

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

 private:
  friend class DuckConnection;

  duck::Owned<&duck::Api::close> database_;
};

class DuckConnection {
 public:
  static Result<std::unique_ptr<DuckConnection>> Open(std::shared_ptr<DuckDb> database);

  /// The last statement's rows, as they come. The next statement ends them, with an error.
  Result<std::shared_ptr<arrow::RecordBatchReader>> Query(const std::string& sql);

  /// Returns the rows that the last statement changed.
  Result<std::int64_t> Execute(const std::string& sql);

  /// Runs an INSERT from kGivenRows, whose columns are called col1, col2 and so on. Many rows may
  /// make it run more than once.
  Result<> Insert(const std::string& sql, arrow::RecordBatchVector rows);

  /// Any thread may call this.
  void Interrupt();

 private:
  std::shared_ptr<DuckDb> database_;
  duck::Owned<&duck::Api::disconnect> connection_;
};

}  // namespace haul
