#pragma once

#include <array>

#include "flow/ends/sink.h"

namespace haul::flow {

/// What the options of a sink on a table or a service come to.
struct TableOptions {
  static Result<TableOptions> From(const SinkRequest& request, const EndDataset& dataset);

  /// The Copy that takes the sink's rows there. It has no source yet.
  CopyDefinition copy;

  std::array<bool, 4> allows{};  ///< By RowMark.
  bool has_changes = false;      ///< The load must know each row's mark.
  bool validates = false;
};

}  // namespace haul::flow
