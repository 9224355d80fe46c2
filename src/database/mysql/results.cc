#include "database/mysql/results.h"

#include <mysqld_error.h>

#include <new>
#include <span>
#include <utility>
#include <vector>

#include "database/mysql/decoder.h"
#include "database/mysql/types.h"

namespace haul {
namespace {

constexpr std::size_t kBatchBytes = 256 << 10;
constexpr std::size_t kBytesPerValue = 16;

/// Whether the server has only declined to prepare a statement, which it may yet run as text.
bool NeedsText(unsigned error) {
  return error == ER_PARSE_ERROR || error == ER_UNSUPPORTED_PS ||
         error == ER_MAX_PREPARED_STMT_COUNT_REACHED;
}

class MySqlResults final : public Results {
 public:
  MySqlResults(MySqlSession& session, MYSQL* handle, const MySqlReading& reading,
               std::function<Result<Parameters>()> read_outputs)
      : session_(session),
        handle_(handle),
        reading_(reading),
        read_outputs_(std::move(read_outputs)) {}

  ~MySqlResults() override {
    if (!is_running_) return;
    // Or the library would read all that is left.
    session_.Cut();
    text_rows_.reset();
    session_.Close();
  }

  MySqlResults(const MySqlResults&) = delete;
  MySqlResults& operator=(const MySqlResults&) = delete;

  Result<> Start(const std::string& sql) {
    statement_.reset(mysql_stmt_init(handle_));
    MYSQL_STMT* statement = statement_.get();
    if (statement == nullptr) throw std::bad_alloc();
    const bool is_prepared = mysql_stmt_prepare(statement, sql.data(), sql.size()) == 0;
    if (!is_prepared && !NeedsText(mysql_stmt_errno(statement))) return Failure();
    if (is_prepared && mysql_stmt_param_count(statement) == 0) {
      mysql_stmt_attr_set(statement, STMT_ATTR_CB_USER_DATA, this);
      mysql_stmt_attr_set(statement, STMT_ATTR_CB_RESULT, reinterpret_cast<void*>(&TakeBinary));
      if (mysql_stmt_execute(statement) != 0) return Failure();
    } else {
      statement_.reset();
      if (mysql_real_query(handle_, sql.data(), sql.size()) != 0) return Failure();
    }
    is_running_ = true;
    return {};
  }

  Result<const SqlColumns*> NextResult() override {
    for (Batch unread; has_rows_;) HAUL_TRY(FetchRows(unread));
    while (is_running_ && HAUL_TRY(Advance())) {
      if (mysql_field_count(handle_) > 0) return StartRows();
      aftermath_.rows_affected += static_cast<std::int64_t>(mysql_affected_rows(handle_));
    }
    is_running_ = false;
    text_rows_.reset();
    statement_.reset();
    if (read_outputs_) aftermath_.outputs = HAUL_TRY(std::exchange(read_outputs_, nullptr)());
    return nullptr;
  }

  Result<bool> Next(Batch& batch) override {
    HAUL_TRY(FetchRows(batch));
    batch.columns.clear();
    for (MySqlDecoder& decoder : decoders_) batch.columns.push_back(HAUL_TRY(decoder.Finish()));
    return batch.rows > 0;
  }

  [[nodiscard]] Aftermath aftermath() const override { return aftermath_; }

 private:
  static void TakeBinary(void* self, unsigned column, unsigned char** value) {
    auto& results = *static_cast<MySqlResults*>(self);
    MySqlDecoder& decoder = results.decoders_[column];
    if (value == nullptr) return decoder.Null();
    const std::size_t size = decoder.Binary(reinterpret_cast<const char*>(*value));
    *value += size;
    results.batch_bytes_ += size;
  }

  /// An error from the server ends the statement. After one of the link's, that is still running.
  std::unexpected<Error> Failure() {
    has_rows_ = false;
    if (mysql_get_socket(handle_) != MARIADB_INVALID_SOCKET) is_running_ = false;
    const bool is_statements = statement_ && mysql_stmt_errno(statement_.get()) != 0;
    return Fail(is_statements ? MySqlError(statement_.get()) : MySqlError(handle_));
  }

  /// Moves to the next result, of rows or of a count. False after the last.
  Result<bool> Advance() {
    if (std::exchange(is_at_first_, false)) return true;
    text_rows_.reset();
    if (mysql_more_results(handle_) == 0) return false;
    const int status =
        statement_ ? mysql_stmt_next_result(statement_.get()) : mysql_next_result(handle_);
    if (status != 0) return Failure();
    return true;
  }

  Result<const SqlColumns*> StartRows() {
    if (!statement_) {
      text_rows_.reset(mysql_use_result(handle_));
      if (!text_rows_) return Failure();
    }
    const MYSQL_FIELD* fields = statement_ ? mariadb_stmt_fetch_fields(statement_.get())
                                           : mysql_fetch_fields(text_rows_.get());
    columns_.clear();
    decoders_.clear();
    for (const MYSQL_FIELD& field : std::span(fields, mysql_field_count(handle_))) {
      columns_.push_back(MySqlColumnOf(field, reading_));
      decoders_.emplace_back(field, columns_.back(), reading_);
    }
    has_rows_ = true;
    return &columns_;
  }

  Result<> FetchRows(Batch& batch) {
    for (MySqlDecoder& decoder : decoders_) decoder.Clear();
    batch.rows = batch_bytes_ = 0;
    while (has_rows_ && batch_bytes_ < kBatchBytes) {
      has_rows_ = HAUL_TRY(statement_ ? FetchBinary() : FetchText());
      batch.rows += has_rows_ ? 1 : 0;
      batch_bytes_ += decoders_.size() * kBytesPerValue;
    }
    return {};
  }

  Result<bool> FetchBinary() {
    const int status = mysql_stmt_fetch(statement_.get());
    if (status != 0 && status != MYSQL_NO_DATA) return Failure();
    return status == 0;
  }

  Result<bool> FetchText() {
    char* const* const row = mysql_fetch_row(text_rows_.get());
    if (row == nullptr) return mysql_errno(handle_) == 0 ? Result<bool>(false) : Failure();
    const auto* sizes = mysql_fetch_lengths(text_rows_.get());
    for (std::size_t i = 0; i < decoders_.size(); ++i) {
      if (row[i] == nullptr) {
        decoders_[i].Null();
      } else {
        decoders_[i].Text({row[i], sizes[i]});
        batch_bytes_ += sizes[i];
      }
    }
    return true;
  }

  MySqlSession& session_;
  MYSQL* handle_;
  MySqlReading reading_;
  std::function<Result<Parameters>()> read_outputs_;
  MySqlOwned<MYSQL_STMT> statement_;  // Null if it runs as text.
  MySqlOwned<MYSQL_RES> text_rows_;
  bool is_running_ = false;
  bool is_at_first_ = true;
  bool has_rows_ = false;
  SqlColumns columns_;
  std::vector<MySqlDecoder> decoders_;
  std::size_t batch_bytes_ = 0;
  Aftermath aftermath_;
};

}  // namespace

Result<std::unique_ptr<Results>> RunOnMySql(MySqlSession& session, MySqlAuthor author,
                                            const std::string& sql, const MySqlReading& reading,
                                            std::function<Result<Parameters>()> read_outputs) {
  MYSQL* handle = HAUL_TRY(session.For(author));
  auto results = std::make_unique<MySqlResults>(session, handle, reading, std::move(read_outputs));
  HAUL_TRY(results->Start(sql));
  return results;
}

}  // namespace haul
