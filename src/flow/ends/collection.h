#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "flow/ends/row_spool.h"
#include "flow/engine/engine.h"
#include "flow/steps/relation.h"

namespace haul::flow {

/// What a sink takes from its stream.
struct Collection {
  /// Runs the query, and keeps its rows in the stream's order.
  [[nodiscard]] Result<std::shared_ptr<RowSpool>> Run(const Relation& rows, Engine& engine) const;

  std::vector<StreamColumn> columns;  ///< Here each `sql` is an expression on the stream.
  std::vector<std::string> keys;      ///< Likewise, of VARCHAR. Their values say a row's group.
  std::function<Result<std::string>(const Engine::TextRow& keys)> group_of =
      [](const Engine::TextRow& /*keys*/) { return ""; };
};

/// A row's place in the order of its stream, from 1.
std::string RowNumberSql(const Relation& rows);

}  // namespace haul::flow
