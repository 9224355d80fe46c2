#include "flow/steps/workshop.h"

#include <fmt/format.h>

#include <set>

namespace haul::flow {
namespace {

/// A relation may have no column, but a SELECT may not.
std::string SelectList(const std::vector<std::string>& items) {
  return items.empty() ? "1" : CommaList(items);
}

}  // namespace

std::string Workshop::NewName() { return fmt::format("v{}", ++names_); }

std::string Workshop::Add(std::vector<std::string>& items, const std::string& expression) {
  std::string name = NewName();
  items.push_back(fmt::format("{} AS {}", expression, name));
  return name;
}

std::string Workshop::Add(Relation& rows, const std::string& expression) {
  std::vector<std::string> items;
  std::string name = Add(items, expression);
  rows.Extend(items);
  return name;
}

Result<std::string> Workshop::Spool(Relation& rows, const std::vector<std::string>& more) {
  std::set<std::string> names(more.begin(), more.end());
  for (const std::string* name : rows.SqlNames()) names.insert(*name);
  rows.Select(SelectList({names.begin(), names.end()}));
  std::string table = host.IsRehearsal() ? NewName() : HAUL_TRY(host.Spool(rows.sql));
  rows.sql = "SELECT * FROM " + table;
  rows.depth = 0;
  return table;
}

void Workshop::Rename(Relation& rows) {
  std::map<std::string, std::string> new_names;
  std::vector<std::string> items;
  for (std::string* name : rows.SqlNames()) {
    if (!new_names.contains(*name)) new_names[*name] = Add(items, *name);
    *name = new_names[*name];
  }
  rows.Select(SelectList(items));
}

std::string Workshop::Ordinal(Relation& rows) {
  if (rows.order.size() != 1 || !rows.order.front().is_ordinal) {
    const std::string order = rows.order.empty() ? "" : "ORDER BY " + rows.OrderSql();
    const std::string ordinal = Add(rows, fmt::format("row_number() OVER ({})", order));
    rows.order.clear();
    rows.OrderBy({{.sql = ordinal, .is_ordinal = true}});
  }
  return rows.order.front().sql;
}

Term Workshop::Unroll(Relation& rows, const Term& array, bool keeps_empty) {
  if (!array.type.is(FlowType::Kind::kArray)) return {.sql = array.sql, .type = array.type};
  std::string list = Add(rows, array.sql);
  if (keeps_empty) {
    list = Add(rows, fmt::format("CASE WHEN len({0}) > 0 THEN {0} ELSE CAST([NULL] AS {1}) END",
                                 list, array.type.Sql()));
  }
  std::vector<std::string> items;
  const std::string item = Add(items, fmt::format("unnest({})", list));
  rows.order.push_back({.sql = Add(items, fmt::format("unnest(range(len({})))", list))});
  rows.Extend(items);
  return {.sql = item, .type = array.type.parts.front()};
}

}  // namespace haul::flow
