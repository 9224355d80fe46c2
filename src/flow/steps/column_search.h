#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "flow/script/syntax.h"
#include "flow/steps/relation.h"

namespace haul::flow {

struct FoundColumn {
  const StreamColumn* column = nullptr;  ///< Null, in a rehearsal, if only a run can tell.
  std::size_t input = 0;
};

/// What `name` or `stream@name` means. `side` is the input that wins if several have it.
Result<FoundColumn> SearchColumn(const Syntax& reference, std::span<const Relation> inputs,
                                 std::optional<std::size_t> side);

bool CameThrough(const StreamColumn& column, std::string_view stream);

/// The first column called `name`, in just that letter case if there is one. Null if none.
const StreamColumn* ColumnNamed(const Relation& rows, std::string_view name);

}  // namespace haul::flow
