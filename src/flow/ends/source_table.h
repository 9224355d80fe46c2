#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "copy/inventory.h"
#include "copy/work.h"
#include "flow/engine/functions.h"
#include "flow/expression/type.h"

namespace haul::flow {

/// The files of a source as one table, whose columns meet by name. Any thread may read it.
struct SourceTable {
  /// In SQL its columns are `ordinal`, and then c0, c1...
  static constexpr const char* kOrdinal = "ordinal";
  static std::string SqlNameOf(std::size_t column) { return "c" + std::to_string(column); }

  /// Says which of the columns whose values each have their own type are wanted as text.
  using WantsText = std::function<bool(const Field&)>;

  /// Looks into the files. `source.dataset_folder` is where a `$$FILEPATH` starts.
  static Result<std::shared_ptr<SourceTable>> Open(Source source, std::vector<SourceFile> files,
                                                   const WantsText& wants_text,
                                                   const CopyContext& context);

  /// Adds what some reading has found.
  void Note(const Receipt& more);

  Source source;
  std::string step;  ///< For errors.
  Inventory inventory;
  std::vector<std::vector<BoundColumn>> columns;  ///< For each shape.
  Schema merged;
  std::vector<FlowType> types;  ///< Of those.
  std::vector<bool> is_added;   ///< Likewise: it is not in the files.
  std::int64_t bytes = 0;

  Cancellation cancellation;
  std::function<void(const Progress&)> on_progress;
  std::mutex mutex;
  Receipt receipt;  ///< Of the latest scan.
};

/// DuckDB's threads each take slices of the files, and read only the columns that a query needs.
TableFunction ScanOf(std::string name, const std::shared_ptr<SourceTable>& table);

}  // namespace haul::flow
