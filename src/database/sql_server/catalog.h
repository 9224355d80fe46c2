#pragma once

// What SQL Server's catalog says of a table.

#include <optional>
#include <vector>

#include "database/connection.h"

namespace haul::sql_server {

struct CatalogTable {
  SqlName name;  ///< Behind any synonym.
  SqlTable table;
  std::vector<int> code_pages;  ///< Of each column. 0 for one that holds any text, or none.
  bool is_view = false;         ///< Then a column may have a default that does not show.
};

Result<std::optional<CatalogTable>> FindTable(Connection& connection, const SqlName& name);
Result<std::optional<CatalogTable>> FindTableType(Connection& connection, const SqlName& name);

Result<std::vector<Partition>> FindPartitions(Connection& connection, const SqlName& table);

Result<bool> HasTriggersOrForeignKeys(Connection& connection, const SqlName& table);

inline bool IsTemporary(const SqlName& table) { return table.name.starts_with('#'); }

}  // namespace haul::sql_server
