#include "database/embedded/loader.h"

#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <fmt/format.h>

#include "base/text.h"
#include "database/embedded/arrow_columns.h"

namespace haul::embedded {
namespace {

// DuckDB plans an INSERT for each, which is slow beside a small one.
constexpr std::int64_t kChunkBytes = 8 << 20;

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
      const auto room = static_cast<std::size_t>(plan_.step_rows - rows_in_step_);
      SplitOff(plan_.step_rows > 0 ? std::min(rest.rows, room) : rest.rows, schema_, rest, head);
      HAUL_TRY(Hold(head));
      if (rows_in_step_ == plan_.step_rows) HAUL_TRY(EndStep());
    }
    if (bytes_ < kChunkBytes) return {};
    HAUL_TRY(Send());
    return DropCachedBlocks(session_.file());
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
    return session_.Insert(plan_.insert, std::exchange(held_, {}));
  }

  Session& session_;
  LoadPlan plan_;
  Schema schema_;
  arrow::RecordBatchVector held_;
  std::int64_t bytes_ = 0;
  std::int64_t rows_in_step_ = 0;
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
