#pragma once

// Which part of a copy each task gets.

#include <cstdint>
#include <span>
#include <vector>

#include "copy/file_transfer.h"
#include "copy/plan.h"

namespace haul {

struct RowShare {
  UnitRange units;
  bool has_whole_targets =
      true;  ///< If not, it is part of one, whose file the driver puts together.
};

/// With 0 for `task_bytes`, each slice of a lone target is a share.
std::vector<RowShare> ShareOut(const Plan& plan, std::int64_t task_bytes);

std::vector<std::span<const PlannedTransfer>> ShareOut(std::span<const PlannedTransfer> transfers,
                                                       std::int64_t task_bytes);

}  // namespace haul
