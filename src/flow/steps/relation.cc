#include "flow/steps/relation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace haul::flow {

std::string Relation::OrderSql() const { return flow::OrderSql(order); }

std::vector<std::string*> Relation::SqlNames() {
  std::vector<std::string*> names;
  for (StreamColumn& column : columns) names.push_back(&column.sql);
  for (OrderKey& key : order) names.push_back(&key.sql);
  names.insert(names.end(), {&mark, &match, &errors});
  std::erase_if(names, [](const std::string* name) { return name->empty(); });
  return names;
}

void Relation::Select(std::string_view items, std::string_view rest) {
  sql = fmt::format("SELECT {} FROM ({}) {}", items, sql, rest);
  ++depth;
}

void Relation::Extend(const std::vector<std::string>& items) {
  if (!items.empty()) Select("*, " + CommaList(items));
}

void Relation::Filter(std::string_view condition) {
  Select("*", fmt::format("WHERE {}", condition));
}

void Relation::OrderBy(const std::vector<OrderKey>& keys) {
  order.insert(order.begin(), keys.begin(), keys.end());
}

std::string OrderSql(const std::vector<OrderKey>& keys) {
  std::vector<std::string> items;
  for (const OrderKey& key : keys) {
    items.push_back(fmt::format("{} {} NULLS {}", key.sql, key.is_descending ? "DESC" : "ASC",
                                key.has_nulls_first ? "FIRST" : "LAST"));
  }
  return CommaList(items);
}

std::string CommaList(const std::vector<std::string>& items) {
  return fmt::to_string(fmt::join(items, ", "));
}

}  // namespace haul::flow
