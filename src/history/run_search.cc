#include "history/run_search.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>

#include "base/json.h"

namespace haul {

std::pair<std::string, std::string> RunSearch::ToSql() const {
  // In the order of Field.
  constexpr std::array kColumns = {"pipeline", "status", "group_id", "invoker", "parent_id"};
  const std::int64_t start = after > 0 || is_oldest_first ? after : INT64_MAX;
  Json values = {factory, updated_from, updated_to, start, most};
  std::string tests;
  for (const Filter& filter : filters) {
    tests += fmt::format(" AND {} {} (SELECT value FROM json_each(?1 -> {}))",
                         kColumns.at(std::to_underlying(filter.field)),
                         filter.excludes ? "NOT IN" : "IN", values.size());
    values.push_back(filter.values);
  }
  if (wants_latest_only) {
    tests +=
        " AND NOT EXISTS (SELECT 1 FROM runs later WHERE later.group_id = found.group_id AND "
        "later.number > found.number)";
  }
  return {
      fmt::format("SELECT number, record, start FROM runs WHERE number IN (SELECT number FROM "
                  "runs found INDEXED BY runs_by_factory WHERE factory = ?1 ->> 0 AND updated "
                  "BETWEEN ?1 ->> 1 AND ?1 ->> 2 AND number {0} ?1 ->> 3{1} ORDER BY number {2} "
                  "LIMIT ?1 ->> 4) ORDER BY number {2}",
                  is_oldest_first ? '>' : '<', tests, is_oldest_first ? "ASC" : "DESC"),
      Dump(values)};
}

}  // namespace haul
