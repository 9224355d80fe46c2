#include "database/embedded/duckdb.h"

#include <arrow/array/array_primitive.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <array>
#include <vector>

#include "database/connection.h"
#include "database/tsql/duck_text.h"

#ifdef __SANITIZE_ADDRESS__
// When a query fails, DuckDB 1.5.1 copies its message, frees it, and then gives it to strcmp() to
// choose between two failing statuses, which haul treats alike.
extern "C" const char* __asan_default_suppressions() {
  return "interceptor_via_fun:duckdb_adbc::StatementExecuteQuery\n";
}
#endif

namespace haul {
namespace {

/// Calls a function of ADBC, all of which take their error last.
template <typename Function, typename... Arguments>
Result<> Adbc(Function function, Arguments... arguments) {
  AdbcError error{};
  if (function(arguments..., &error) == ADBC_STATUS_OK) return {};
  Error failure = DuckError(error.message != nullptr ? error.message : "DuckDB gave no reason");
  if (error.release != nullptr) error.release(&error);
  return Fail(std::move(failure));
}

}  // namespace

Error DuckError(std::string_view message) {
  // The driver sets no SQLSTATE, so the class of an error is only in its first words.
  constexpr auto kOfData = std::to_array<std::string_view>(
      {"Constraint Error", "Conversion Error", "Invalid Input Error", "Out of Range Error"});
  const bool is_of_data = std::ranges::contains(kOfData, message.substr(0, message.find(':')));
  return SqlError(is_of_data ? "22000" : "", message);
}

Result<> FromDuck(const arrow::Status& status) {
  if (!status.ok()) return Fail(DuckError(status.message()));
  return {};
}

Result<std::shared_ptr<DuckDb>> DuckDb::Open() {
  auto opened = std::make_shared<DuckDb>();
  HAUL_TRY(Adbc(AdbcDatabaseNew, &opened->database_));
  // A query must not make DuckDB download an extension.
  for (const auto& [key, value] :
       {std::pair("driver", "libduckdb.so"), std::pair("entrypoint", "duckdb_adbc_init"),
        std::pair("autoinstall_known_extensions", "false")}) {
    HAUL_TRY(Adbc(AdbcDatabaseSetOption, &opened->database_, key, value));
  }
  HAUL_TRY(Adbc(AdbcDatabaseInit, &opened->database_));
  return opened;
}

DuckDb::~DuckDb() {
  if (database_.private_data != nullptr) AdbcDatabaseRelease(&database_, nullptr);
}

Result<std::unique_ptr<DuckConnection>> DuckConnection::Open(std::shared_ptr<DuckDb> database) {
  auto opened = std::make_unique<DuckConnection>(std::move(database));
  HAUL_TRY(Adbc(AdbcConnectionNew, &opened->connection_));
  HAUL_TRY(Adbc(AdbcConnectionInit, &opened->connection_, &opened->database_->database_));
  return opened;
}

DuckConnection::~DuckConnection() {
  if (connection_.private_data != nullptr) AdbcConnectionRelease(&connection_, nullptr);
}

Result<std::shared_ptr<arrow::RecordBatchReader>> DuckConnection::Query(const std::string& sql) {
  const std::shared_ptr<AdbcStatement> statement = HAUL_TRY(NewStatement());
  ArrowArrayStream stream{};
  HAUL_TRY(Adbc(AdbcStatementSetSqlQuery, statement.get(), sql.c_str()));
  HAUL_TRY(Adbc(AdbcStatementExecuteQuery, statement.get(), &stream, nullptr));
  return FromDuck(arrow::ImportRecordBatchReader(&stream));
}

Result<std::int64_t> DuckConnection::Execute(const std::string& sql) {
  const std::shared_ptr<arrow::RecordBatchReader> reader = HAUL_TRY(Query(sql));
  std::int64_t rows = 0;
  while (const auto batch = HAUL_TRY(FromDuck(reader->Next()))) {
    const auto counts = std::dynamic_pointer_cast<arrow::Int64Array>(batch->column(0));
    if (counts && counts->length() > 0) rows = counts->Value(0);
  }
  return rows;
}

Result<> DuckConnection::Append(const std::string& schema, const std::string& table,
                                arrow::RecordBatchVector rows) {
  std::vector<std::pair<const char*, const char*>> options = {
      {ADBC_INGEST_OPTION_TARGET_TABLE, table.c_str()}};
  if (schema.empty()) {
    options.emplace_back(ADBC_INGEST_OPTION_TEMPORARY, ADBC_OPTION_VALUE_ENABLED);
    options.emplace_back(ADBC_INGEST_OPTION_MODE, ADBC_INGEST_OPTION_MODE_CREATE_APPEND);
  } else {
    options.emplace_back(ADBC_INGEST_OPTION_TARGET_CATALOG, tsql::kAttachedName.data());
    options.emplace_back(ADBC_INGEST_OPTION_TARGET_DB_SCHEMA, schema.c_str());
    options.emplace_back(ADBC_INGEST_OPTION_MODE, ADBC_INGEST_OPTION_MODE_APPEND);
  }
  const std::shared_ptr<AdbcStatement> statement = HAUL_TRY(NewStatement());
  for (const auto& [key, value] : options) {
    HAUL_TRY(Adbc(AdbcStatementSetOption, statement.get(), key, value));
  }
  const auto reader = HAUL_TRY(FromDuck(arrow::RecordBatchReader::Make(std::move(rows))));
  ArrowArrayStream stream{};
  HAUL_TRY(FromDuck(arrow::ExportRecordBatchReader(reader, &stream)));
  HAUL_TRY(Adbc(AdbcStatementBindStream, statement.get(), &stream));
  return Adbc(AdbcStatementExecuteQuery, statement.get(), nullptr, nullptr);
}

void DuckConnection::Interrupt() { std::ignore = Adbc(AdbcConnectionCancel, &connection_); }

Result<std::shared_ptr<AdbcStatement>> DuckConnection::NewStatement() {
  auto statement = std::make_unique<AdbcStatement>();
  HAUL_TRY(Adbc(AdbcStatementNew, &connection_, statement.get()));
  return std::shared_ptr<AdbcStatement>(statement.release(), [](AdbcStatement* used) {
    AdbcStatementRelease(std::unique_ptr<AdbcStatement>(used).get(), nullptr);
  });
}

}  // namespace haul
