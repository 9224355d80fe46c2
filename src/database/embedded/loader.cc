#include "database/embedded/loader.h"

#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <fmt/format.h>

#include "base/text.h"
#include "database/embedded/arrow_columns.h"
#include "database/tsql/duck_text.h"

namespace haul::embedded {
namespace {

// DuckDB plans an INSERT for each, which is slow beside a small one.
constexpr std::int64_t kChunkBytes = 8 << 20;

// DuckDB overruns its memory if it must cast the values of a longer batch.
constexpr std::int64_t kVectorRows = 2048;

class DuckLoader final : public Loader {
 public:
  /// Has begun a transaction, which may be inside the caller's.
  explicit DuckLoader(Session& session) : session_(session) {}
  DuckLoader(const DuckLoader&) = delete;
  DuckLoader& operator=(const DuckLoader&) = delete;
  ~DuckLoader() override {
    if (!is_finished_) session_.Abandon();
  }

  Result<> Start(const std::function<Result<LoadPlan>()>& plan) {
    HAUL_TRY(session_.TakeTurn());
    plan_ = HAUL_TRY(plan());
    schema_ = SchemaOf(plan_.columns);
    return {};
  }

  Result<> Add(const Batch& batch) override {
    for (std::size_t i = 0; i < plan_.columns.size(); ++i) {
      if (plan_.columns[i].is_nullable || !batch.columns[i].has_nulls()) continue;
      return Fail(SqlError(
          "23502", fmt::format("the column {} does not allow NULL", Quote(plan_.columns[i].name))));
    }
    for (Batch rest = batch, head; rest.rows > 0;) {
      const std::int64_t room = plan_.step_rows > 0 ? plan_.step_rows - rows_in_step_ : kVectorRows;
      SplitOff(std::min(rest.rows, static_cast<std::size_t>(std::min(room, kVectorRows))), schema_,
               rest, head);
      HAUL_TRY(Hold(head));
      if (rows_in_step_ == plan_.step_rows) HAUL_TRY(EndStep());
    }
    return bytes_ < kChunkBytes ? Result<>() : Send();
  }

  Result<> Finish() override {
    if (rows_in_step_ > 0) HAUL_TRY(EndStep());
    HAUL_TRY(session_.Commit());
    is_finished_ = true;
    return {};
  }

 private:
  Result<> Hold(const Batch& batch) {
    const std::shared_ptr<arrow::RecordBatch> rows = HAUL_TRY(ToArrow(batch, plan_.columns));
    held_.push_back(rows);
    bytes_ += arrow::util::TotalBufferSize(*rows);
    held_rows_ += rows->num_rows();
    rows_in_step_ += rows->num_rows();
    return {};
  }

  Result<> EndStep() {
    HAUL_TRY(Send());
    rows_in_step_ = 0;
    return plan_.step();
  }

  Result<> Send() {
    bytes_ = 0;
    if (held_.empty()) return {};
    const std::int64_t rows = std::exchange(held_rows_, 0);
    const std::int64_t arrived = HAUL_TRY(plan_.insert.empty() ? Append() : Insert());
    if (arrived == rows) return {};
    return Fail(SqlError("", fmt::format("DuckDB took {} of {}", arrived, Count(rows, "row"))));
  }

  /// Counts the rows, because the driver keeps quiet if the last of them fail.
  Result<std::int64_t> Append() {
    const std::string count = "SELECT count(*) FROM " + tsql::DuckTable(plan_.schema, plan_.table);
    if (!table_rows_) table_rows_ = HAUL_TRY(session_.Execute(count));
    HAUL_TRY(session_.Append(plan_.schema, plan_.table, std::exchange(held_, {})));
    const std::int64_t before = *table_rows_;
    const std::int64_t after = HAUL_TRY(session_.Execute(count));
    table_rows_ = plan_.step_rows > 0 ? std::nullopt : std::optional(after);
    return after - before;
  }

  Result<std::int64_t> Insert() {
    HAUL_TRY(session_.Append("", std::string(kStagedRows), std::exchange(held_, {})));
    const std::int64_t rows = HAUL_TRY(session_.Execute(plan_.insert));
    std::ignore = HAUL_TRY(session_.Execute("DROP TABLE " + tsql::DuckTable("", kStagedRows)));
    return rows;
  }

  Session& session_;
  LoadPlan plan_;
  Schema schema_;
  arrow::RecordBatchVector held_;
  std::int64_t bytes_ = 0;
  std::int64_t held_rows_ = 0;
  std::int64_t rows_in_step_ = 0;
  std::optional<std::int64_t> table_rows_;
  bool is_finished_ = false;
};

}  // namespace

Result<std::unique_ptr<Loader>> StartLoad(Session& session,
                                          const std::function<Result<LoadPlan>()>& plan) {
  HAUL_TRY(session.Begin());
  auto loader = std::make_unique<DuckLoader>(session);
  HAUL_TRY(loader->Start(plan));
  return loader;
}

}  // namespace haul::embedded
