#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "copy/copy_log.h"
#include "copy/warehouse/real_pool.h"
#include "copy/warehouse/staging_area.h"
#include "copy/warehouse/warehousing.h"

namespace haul::warehouse {

/// The part of a copy to a table that COPY or PolyBase takes from bulk insert.
///
///                 a real pool                     one that stands in
///     direct      reads the source's files        haul reads them by a pool's rules, and loads
///     staged      reads the file that haul wrote  haul writes that file, reads it, and loads
class PoolLoad {
 public:
  struct Sent {
    SqlColumns columns;
    Receipt receipt;
    std::int64_t rows = 0;
    std::int64_t bytes = 0;
  };

  /// It changes the mapping and the sink's format in `copy`.
  PoolLoad(CopyDefinition& copy, const CopyContext& context, CopyLog& log, CopyReport& report);

  /// Rows are skipped only by the pool's rules, and may come by TableLoad::Fill().
  void Adjust(TableLoad::Options& options);

  /// Prepares the load, makes its `plan`, and gives it all its rows.
  Result<Sent> Send(std::vector<SourceFile> files, TableLoad& load, Plan& plan);

  /// Removes what the load made in the store and the pool, whatever came of it. The TableLoad must
  /// be gone.
  void CleanUp();

 private:
  using Take = std::function<Result<>(const Buffer& packed)>;

  Result<std::vector<SourceFile>> WithoutHidden(std::vector<SourceFile> files);
  Result<Plan> MakePlan(std::vector<SourceFile> files, TableLoad& load);
  Result<> ReadSource(const Plan& plan, const Take& take);
  Result<> SendDirect(const Plan& plan, TableLoad& load);
  Result<> SendStaged(const Warehousing::Stage& stage, const Plan& plan, TableLoad& load);
  Result<> AccountFor(std::int64_t rows_loaded);
  [[nodiscard]] std::string SourcePath() const;

  CopyDefinition& copy_;
  const Warehousing& route_;
  const CopyContext& context_;
  CopyLog& log_;
  CopyReport& report_;
  RealPool pool_;
  std::optional<StagingArea> area_;
  bool must_know_rows_ = false;
  Sent sent_;
};

}  // namespace haul::warehouse
