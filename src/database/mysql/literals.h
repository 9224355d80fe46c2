#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "database/table.h"
#include "types/kernel.h"

namespace haul {

/// Spells a column's values as literals, for statements of MySqlAuthor::kHaul.
class MySqlLiterals {
 public:
  explicit MySqlLiterals(const SqlColumn& column);

  /// One for each value that is present, valid until the next call. Fails with kBadData for one
  /// that the column would not keep as it is.
  Result<std::span<const std::string_view>> Of(const Column& values);

 private:
  SqlColumn column_;
  std::vector<std::pair<Kernel, ColumnBuffer>> steps_;
};

}  // namespace haul
