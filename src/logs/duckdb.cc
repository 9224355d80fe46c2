#include "logs/duckdb.h"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "types/nested_text.h"

namespace haul {
namespace {

Error QueryError(std::string message) {
  return {.fault = Fault::kBadData, .code = "InvalidQuery", .message = std::move(message)};
}

template <typename T>
Result<T> FromArrow(arrow::Result<T> result) {
  if (!result.ok()) return Fail(QueryError(result.status().message()));
  return std::move(result).ValueUnsafe();
}

void SetRows(const arrow::RecordBatch& batch, ResultRows& answer) {
  const auto count = static_cast<std::size_t>(batch.num_rows());
  const std::vector<std::uint8_t> all(count, 1);
  answer.rows.assign(count, {});
  ColumnBuffer json;
  std::vector<Flaw> none;
  for (const std::shared_ptr<arrow::Array>& column : batch.columns()) {
    NestedWriter()({.present = all, .count = count, .nested = column}, json, none);
    const Column cells = json.View(count);
    for (std::size_t row = 0; row < count; ++row) {
      answer.rows[row].emplace_back(cells.values<std::string_view>()[row]);
    }
  }
}

}  // namespace

Result<std::unique_ptr<DuckDb>> DuckDb::Open() {
  auto opened = std::make_unique<DuckDb>();
  DuckDb& db = *opened;
  HAUL_TRY(db.Check(AdbcDatabaseNew(&db.database_, &db.error_)));
  // A query must not make DuckDB download an extension.
  for (const auto& [key, value] :
       {std::pair("driver", "libduckdb.so"), std::pair("entrypoint", "duckdb_adbc_init"),
        std::pair("autoinstall_known_extensions", "false")}) {
    HAUL_TRY(db.Check(AdbcDatabaseSetOption(&db.database_, key, value, &db.error_)));
  }
  HAUL_TRY(db.Check(AdbcDatabaseInit(&db.database_, &db.error_)));
  HAUL_TRY(db.Check(AdbcConnectionNew(&db.connection_, &db.error_)));
  HAUL_TRY(db.Check(AdbcConnectionInit(&db.connection_, &db.database_, &db.error_)));
  return opened;
}

DuckDb::~DuckDb() {
  if (connection_.private_data != nullptr) AdbcConnectionRelease(&connection_, nullptr);
  if (database_.private_data != nullptr) AdbcDatabaseRelease(&database_, nullptr);
}

Result<> DuckDb::Append(const std::string& table, const arrow::RecordBatch& rows) {
  const std::shared_ptr<AdbcStatement> statement = HAUL_TRY(NewStatement());
  HAUL_TRY(Check(AdbcStatementSetOption(statement.get(), ADBC_INGEST_OPTION_TARGET_TABLE,
                                        table.c_str(), &error_)));
  HAUL_TRY(Check(AdbcStatementSetOption(statement.get(), ADBC_INGEST_OPTION_MODE,
                                        ADBC_INGEST_OPTION_MODE_CREATE_APPEND, &error_)));
  ArrowArrayStream stream{};
  const auto reader = HAUL_TRY(FromArrow(arrow::RecordBatchReader::Make({rows.Slice(0)})));
  if (const arrow::Status exported = arrow::ExportRecordBatchReader(reader, &stream);
      !exported.ok()) {
    return Fail(QueryError(exported.message()));
  }
  HAUL_TRY(Check(AdbcStatementBindStream(statement.get(), &stream, &error_)));
  return Check(AdbcStatementExecuteQuery(statement.get(), nullptr, nullptr, &error_));
}

Result<> DuckDb::Query(const std::string& sql, const TakeRows& take) {
  const std::shared_ptr<AdbcStatement> statement = HAUL_TRY(NewStatement());
  ArrowArrayStream stream{};
  HAUL_TRY(Check(AdbcStatementSetSqlQuery(statement.get(), sql.c_str(), &error_)));
  HAUL_TRY(Check(AdbcStatementExecuteQuery(statement.get(), &stream, nullptr, &error_)));
  const auto reader = HAUL_TRY(FromArrow(arrow::ImportRecordBatchReader(&stream)));
  ResultRows answer{.columns = reader->schema()->field_names()};
  while (const std::shared_ptr<arrow::RecordBatch> batch = HAUL_TRY(FromArrow(reader->Next()))) {
    SetRows(*batch, answer);
    take(answer);
  }
  if (answer.rows.empty()) take(answer);
  return {};
}

Result<> DuckDb::Check(AdbcStatusCode status) {
  if (status == ADBC_STATUS_OK) return {};
  Error error = QueryError(error_.message != nullptr ? error_.message : "DuckDB gave no reason");
  if (error_.release != nullptr) error_.release(&error_);
  return Fail(std::move(error));
}

Result<std::shared_ptr<AdbcStatement>> DuckDb::NewStatement() {
  auto statement = std::make_unique<AdbcStatement>();
  HAUL_TRY(Check(AdbcStatementNew(&connection_, statement.get(), &error_)));
  return std::shared_ptr<AdbcStatement>(statement.release(), [](AdbcStatement* used) {
    AdbcStatementRelease(std::unique_ptr<AdbcStatement>(used).get(), nullptr);
  });
}

}  // namespace haul
