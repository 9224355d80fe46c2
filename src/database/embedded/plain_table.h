#pragma once

// Tables as DuckDB's own SQL makes them.

#include <optional>
#include <span>
#include <string>

#include "database/embedded/session.h"
#include "database/tsql/tokens.h"

namespace haul::embedded {

struct PlainTable {
  std::string schema;  ///< Empty if it is temporary.
  std::string name;
  SqlTable described;
};

Result<std::optional<PlainTable>> FindPlainTable(Session& session, const SqlName& name);

/// Runs `sql`, which is a CREATE TABLE. Makes its schema if that is missing, and notes in comments
/// the lengths that DuckDB would forget.
Result<> CreatePlainTable(Session& session, std::span<const tsql::Token> tokens,
                          const std::string& sql);

}  // namespace haul::embedded
