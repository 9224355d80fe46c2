#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "database/connection.h"
#include "database/embedded/session.h"

namespace haul::embedded {

/// What a script gives. The script runs to its end before anyone reads this, so that a source never
/// waits for its turn to write while its own sink has it. The rows of its last statement stream,
/// and those of earlier ones wait in a temporary file.
class ScriptResults final : public Results {
 public:
  explicit ScriptResults(Session& session);
  ~ScriptResults() override;

  /// Runs a query now, and counts its rows. Without `columns`, they are as DuckDB describes them.
  Result<std::int64_t> Keep(const std::string& query, SqlColumns columns = {});

  /// Starts a query. Nothing else may run until its rows have been read.
  Result<> Stream(const std::string& query, SqlColumns columns = {});

  Aftermath& aftermath_so_far() { return aftermath_; }

  Result<const SqlColumns*> NextResult() override;
  Result<bool> Next(Batch& batch) override;
  [[nodiscard]] Aftermath aftermath() const override { return aftermath_; }

 private:
  class Spool;

  struct Rows {
    SqlColumns columns;
    std::shared_ptr<arrow::RecordBatchReader> reader;  ///< Null while they are in the spool.
  };

  Result<Rows> Start(const std::string& query, SqlColumns columns);
  Result<bool> FetchChunk();

  Session& session_;
  Aftermath aftermath_;
  std::unique_ptr<Spool> spool_;
  std::deque<Rows> waiting_;
  Rows current_;
  std::shared_ptr<arrow::RecordBatch> chunk_;
  std::int64_t next_row_ = 0;
  std::int64_t batch_rows_ = 0;
  std::vector<ColumnBuffer> buffers_;
};

}  // namespace haul::embedded
