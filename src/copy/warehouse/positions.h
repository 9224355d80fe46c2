#pragma once

// A pool knows the fields of a file only by their positions.

#include <optional>
#include <string>
#include <vector>

#include "copy/inventory.h"
#include "database/table.h"

namespace haul::warehouse {

/// The first shape that has any fields, or null.
const Shape* LeadingShape(const Inventory& inventory);

/// Mappings from ordinals that do what a pool will: as the copy's own mappings apply to the
/// LeadingShape(), or else field n to column n. `table` is nothing if it is yet to be created.
Result<std::vector<ColumnMapping>> MapByPosition(const Inventory& inventory,
                                                 const std::optional<SqlTable>& table,
                                                 const CopyDefinition& copy,
                                                 std::vector<std::string>& warnings);

}  // namespace haul::warehouse
