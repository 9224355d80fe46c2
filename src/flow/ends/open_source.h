#pragma once

#include <memory>
#include <string>
#include <vector>

#include "flow/ends/source.h"
#include "flow/ends/source_table.h"
#include "flow/engine/engine.h"

namespace haul::flow {

/// A source whose files are listed, and whose rows the engine can read.
struct OpenSource {
  /// `function` is a name for it in SQL. A database's rows are all fetched now, so that no query is
  /// still running when a sink comes to write.
  static Result<OpenSource> From(FlowSource source, const std::vector<DeclaredColumn>& declared,
                                 const std::string& function, Engine& engine,
                                 const CopyContext& context, std::vector<std::string>& warnings);

  /// What was odd about the rows that have been read.
  [[nodiscard]] std::vector<std::string> Warnings() const;

  FlowSource source;
  std::vector<SourceFile> files;  ///< As the store has them, so archives and not their members.
  std::shared_ptr<SourceTable> table;
  SourceRows rows;
};

}  // namespace haul::flow
