#include "history/sqlite.h"

#include <sqlite3.h>

namespace haul {
namespace {

constexpr int kPatienceMilliseconds = 60'000;

}  // namespace

std::int64_t Sqlite::Row::Integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string_view Sqlite::Row::Text(int column) const {
  const auto* text = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {text, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Sqlite::Closer::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

void Sqlite::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Result<Sqlite> Sqlite::Open(const std::filesystem::path& file) {
  Sqlite database;
  database.file_ = file;
  sqlite3* connection = nullptr;
  const int status = sqlite3_open(file.c_str(), &connection);
  database.connection_.reset(connection);
  if (status != SQLITE_OK) return database.Failure();
  sqlite3_busy_timeout(connection, kPatienceMilliseconds);
  // A checkpoint waits for the disk, which would take a short run longer than all its work.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  return database;
}

Result<> Sqlite::Run(std::string_view sql, std::initializer_list<Argument> arguments,
                     const std::function<Result<>(const Row&)>& take) {
  auto known = statements_.find(sql);
  if (known == statements_.end()) {
    sqlite3_stmt* compiled = nullptr;
    if (sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &compiled,
                           nullptr) != SQLITE_OK) {
      return Failure();
    }
    known = statements_.emplace(sql, compiled).first;
  }
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement(known->second.get(),
                                                                          sqlite3_reset);
  for (int place = 0; const Argument& argument : arguments) {
    const auto* text = std::get_if<std::string_view>(&argument);
    const int bound =
        text != nullptr
            ? sqlite3_bind_text64(statement.get(), ++place, text->data(), text->size(),
                                  SQLITE_STATIC, SQLITE_UTF8)
            : sqlite3_bind_int64(statement.get(), ++place, std::get<std::int64_t>(argument));
    if (bound != SQLITE_OK) return Failure();
  }
  int status = SQLITE_OK;
  while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) {
    if (take) HAUL_TRY(take(Row(statement.get())));
  }
  if (status != SQLITE_DONE) return Failure();
  return {};
}

Result<> Sqlite::Initialise(std::int64_t version, std::span<const char* const> schema) {
  const std::int64_t found = HAUL_TRY(Integer("PRAGMA user_version"));
  if (found > version) {
    return Fail({.fault = Fault::kUnsupported,
                 .code = "HistoryUnavailable",
                 .where = file_,
                 .message = "a later version of haul wrote this file",
                 .remedy = "Upgrade haul, or set HAUL_HOME to another folder."});
  }
  if (found == 0) {
    // There is nothing to lose yet, and waiting for the disk would double a first run's time.
    HAUL_TRY(Run("PRAGMA synchronous = OFF"));
    HAUL_TRY(Run("PRAGMA journal_mode = WAL"));
    HAUL_TRY(Run("BEGIN IMMEDIATE"));
    for (const char* statement : schema) HAUL_TRY(Run(statement));
    HAUL_TRY(Run("PRAGMA user_version = " + std::to_string(version)));
    HAUL_TRY(Run("COMMIT"));
  }
  // Each process reads the log that the last one left, so that is kept short.
  HAUL_TRY(Run("PRAGMA wal_autocheckpoint = 250"));
  return Run("PRAGMA synchronous = NORMAL");
}

Result<std::int64_t> Sqlite::Integer(std::string_view sql,
                                     std::initializer_list<Argument> arguments) {
  std::int64_t value = 0;
  HAUL_TRY(Run(sql, arguments, [&](const Row& row) -> Result<> {
    value = row.Integer(0);
    return {};
  }));
  return value;
}

std::unexpected<Error> Sqlite::Failure() const {
  return Fail({.fault = Fault::kIo,
               .code = "HistoryUnavailable",
               .where = file_,
               .message = sqlite3_errmsg(connection_.get())});
}

}  // namespace haul
