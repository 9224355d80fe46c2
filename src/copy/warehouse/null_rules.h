#pragma once

#include <string>
#include <vector>

#include "copy/plan.h"
#include "database/table.h"

namespace haul::warehouse {

/// Makes the plan's routes to `columns` treat NULL as the pool does: it becomes one of
/// `defaultValues` or the type's default, or else rejects its row if the column is NOT NULL.
Result<> AddNullRules(const SqlColumns& columns, const CopyDefinition& copy, Plan& plan,
                      std::vector<std::string>& warnings);

}  // namespace haul::warehouse
