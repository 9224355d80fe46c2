#pragma once

// INFORMATION_SCHEMA and `sys`.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "database/tsql/catalog.h"
#include "database/tsql/term.h"

namespace haul::tsql {

bool IsSystemSchema(std::string_view schema);

/// A catalog view's query, in T-SQL, on the tables below. Nothing if haul lacks it.
std::optional<std::string_view> SystemView(const SqlName& name);

struct SystemTable {
  std::vector<Attribute> columns;
  std::vector<std::vector<std::optional<std::string>>> rows;
};

/// `haul_schemas`, `haul_objects`, `haul_columns`, `haul_keys` or `haul_types`, which are in `sys`.
std::optional<SystemTable> ListCatalog(std::string_view name, const Catalog& catalog);

/// It is the same in every run.
std::int32_t IdOf(std::string_view name);

/// `U`, `V`, `P` or `TT`; and `PK`, `UQ` and so on.
std::string_view CodeOf(Object::Form form);
std::string_view CodeOf(Constraint::Form form);

/// As sys.columns has it: in bytes, or -1 for `max`.
int SizeOf(const DataType& type);

}  // namespace haul::tsql
