#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "database/tsql/term.h"

namespace haul::tsql {

struct CastOptions {
  std::optional<int> style;  ///< Of CONVERT.
  bool is_try = false;       ///< What does not convert is NULL.
  std::string_view column;   ///< In which it is stored. Then text that is too long is refused.
};

/// Converts as SQL Server does.
Result<Term> Cast(const Term& from, const DataType& to, const CastOptions& options = {});

/// Text stays as it is. Anything else becomes a varchar that is long enough.
Result<Term> AsText(const Term& from);

}  // namespace haul::tsql
