#include "database/embedded/session.h"

#include <arrow/array/array_binary.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include "database/tsql/duck_text.h"

namespace haul::embedded {
namespace {

Error Doomed() {
  return SqlError("", "a statement has failed, so the transaction can only be rolled back");
}

/// Leaves out what DuckDB adds to a message: the user has not written the SQL that it shows.
void Tidy(std::string& message) {
  message.erase(std::min(message.size(), message.find("\n\n")));
  constexpr std::string_view kRaised = "Invalid Input Error: ";
  if (message.starts_with(kRaised)) message.erase(0, kRaised.size());
}

}  // namespace

Result<std::unique_ptr<Session>> Session::Open(std::shared_ptr<DatabaseFile> file) {
  std::unique_ptr<DuckConnection> duck = HAUL_TRY(DuckConnection::Open(file->instance));
  const std::string schema = fmt::format("{}.{}", tsql::DuckName(tsql::kAttachedName),
                                         tsql::DuckName(DefaultSchema(file->engine)));
  std::ignore =
      HAUL_TRY(duck->Execute(fmt::format("CREATE SCHEMA IF NOT EXISTS {0}; USE {0}", schema)));
  return std::make_unique<Session>(std::move(file), std::move(duck));
}

template <typename T>
Result<T> Session::Watch(Result<T> result) {
  if (result) return result;
  Doom();
  HAUL_TRY(CheckInterrupt());
  if (SpeaksTsql(file_->engine)) Tidy(result.error().message);
  return result;
}

Result<std::shared_ptr<arrow::RecordBatchReader>> Session::Query(const std::string& sql) {
  HAUL_TRY(CheckInterrupt());
  return Watch(duck_->Query(sql));
}

Result<std::shared_ptr<arrow::RecordBatch>> Session::Fetch(arrow::RecordBatchReader& reader) {
  HAUL_TRY(CheckInterrupt());
  return Watch(FromDuck(reader.Next()));
}

Result<std::int64_t> Session::Execute(const std::string& sql) {
  HAUL_TRY(CheckInterrupt());
  HAUL_TRY(MakeRoomFor(sql, *file_));
  return Watch(duck_->Execute(sql));
}

Result<> Session::Insert(const std::string& sql, arrow::RecordBatchVector rows) {
  HAUL_TRY(CheckInterrupt());
  return Watch(duck_->Insert(sql, std::move(rows)));
}

Result<std::vector<TextRow>> Session::Texts(const std::string& query) {
  std::vector<TextRow> rows;
  HAUL_TRY(EachText(query, [&](TextRow row) { rows.push_back(std::move(row)); }));
  return rows;
}

Result<> Session::EachText(const std::string& query, const std::function<void(TextRow)>& take) {
  const auto reader =
      HAUL_TRY(Query(fmt::format("SELECT CAST(COLUMNS(*) AS VARCHAR) FROM ({})", query)));
  while (const auto batch = HAUL_TRY(Fetch(*reader))) {
    for (std::int64_t i = 0; i < batch->num_rows(); ++i) {
      TextRow row;
      for (const auto& column : batch->columns()) {
        row.emplace_back(static_cast<const arrow::StringArray&>(*column)[i]);
      }
      take(std::move(row));
    }
  }
  return {};
}

Result<> Session::Begin() {
  if (depth_ == 0) {
    is_reading_ = false;
    others_version_ = file_->catalog_version;
    std::ignore = HAUL_TRY(Execute("BEGIN"));
  }
  ++depth_;
  return {};
}

Result<> Session::BeginReading() {
  HAUL_TRY(Begin());
  is_reading_ = depth_ == 1;
  return {};
}

Result<> Session::Commit() {
  if (depth_ == 0) return Fail(SqlError("", "there is no transaction to commit"));
  if (is_doomed_) return Fail(Doomed());
  if (depth_ > 1) return --depth_ == 1 && is_reading_ && has_turn_ ? Restart(false) : Result<>();
  Result<> finished = Finish();
  depth_ = 0;
  is_doomed_ = false;
  return finished;
}

Result<> Session::Finish() {
  // DuckDB takes COMMIT for ROLLBACK once it has aborted a transaction, but refuses a query.
  std::ignore = HAUL_TRY(Watch(duck_->Execute("SELECT 1; COMMIT")));
  if (std::exchange(has_defined_, false) && has_turn_) {
    ++file_->catalog_version;
    ++own_versions_;
  }
  EndTurn();
  return {};
}

Result<> Session::Restart(bool waits_for_turn) {
  HAUL_TRY(Finish());
  Result<> waited;
  while (waits_for_turn && waited && !has_turn_) {
    has_turn_ = file_->turn_to_write.try_acquire_for(std::chrono::milliseconds(20));
    waited = CheckInterrupt();
  }
  others_version_ = file_->catalog_version;
  std::ignore = HAUL_TRY(Watch(duck_->Execute("BEGIN")));
  return waited;
}

void Session::Rollback() {
  Doom();
  depth_ = 0;
  is_doomed_ = false;
}

void Session::Abandon() {
  Doom();
  depth_ = std::max(0, depth_ - 1);
  is_doomed_ = depth_ > 0;
}

void Session::Doom() {
  if (depth_ == 0 || std::exchange(is_doomed_, true)) return;
  Undo();
  if (std::exchange(has_defined_, false)) ++undone_definitions_;
  EndTurn();
}

void Session::Undo() {
  // An interrupt may stop this too. BEGIN succeeds only once the transaction is gone.
  for (int tries = 0; tries < 100; ++tries) {
    if (duck_->Execute("ROLLBACK") || duck_->Execute("BEGIN; ROLLBACK")) return;
  }
}

void Session::EndTurn() {
  if (std::exchange(has_turn_, false)) file_->turn_to_write.release();
}

Result<> Session::TakeTurn() {
  if (is_doomed_) return Fail(Doomed());
  if (has_turn_ || depth_ <= (is_reading_ ? 1 : 0)) return {};
  // Its snapshot may be old by now, and holds no change but to temporary tables.
  return Restart(true);
}

Result<> Session::Change(bool is_temporary, const std::function<Result<>()>& work) {
  if (is_doomed_) return Fail(Doomed());
  HAUL_TRY(Begin());
  Result<> done = is_temporary ? Result<>() : TakeTurn();
  if (done) done = work();
  if (done) return Commit();
  Abandon();
  return done;
}

std::int64_t Session::CatalogVersion() {
  if (depth_ == 0) others_version_ = file_->catalog_version;
  return others_version_ - own_versions_ + undone_definitions_;
}

void Session::Interrupt() {
  is_interrupted_ = true;
  duck_->Interrupt();
}

Result<> Session::CheckInterrupt() const {
  if (is_interrupted_) return Fail(SqlError("57014", "the statement was interrupted"));
  return {};
}

}  // namespace haul::embedded
