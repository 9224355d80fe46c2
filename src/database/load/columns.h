#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "database/dialect.h"

namespace haul {

/// The position of a name: exact, or else the only one that differs in case or outer spaces.
std::optional<std::size_t> FindColumn(const SqlColumns& columns, std::string_view name);

/// The table's column for each field. What ADF would refuse goes to `warnings`.
Result<SqlColumns> MatchColumns(const Schema& schema, const SqlTable& table,
                                std::vector<std::string>& warnings);

/// The type that `autoCreate` gives a field.
Result<std::string> DeclaredType(const Field& field, bool is_key, const Dialect& dialect);

Result<std::string> CreateStatement(const SqlName& table, const Schema& schema,
                                    std::span<const std::string> keys, const Dialect& dialect);

/// `"a", "b"`, or with an `owner`, `t."a", t."b"`.
std::string ColumnList(const SqlColumns& columns, const Dialect& dialect,
                       std::string_view owner = {});

}  // namespace haul
