#include "flow/ends/collection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "flow/ends/types.h"
#include "flow/ends/vectors.h"

namespace haul::flow {
namespace {

std::string OrderClause(const std::vector<std::string>& terms) {
  return terms.empty() ? "" : fmt::format("ORDER BY {}", fmt::join(terms, ", "));
}

/// Takes chunks to a spool. Each has the columns, and then the keys.
class Collector {
 public:
  Collector(const Collection& collection, RowSpool& spool)
      : collection_(collection), spool_(spool) {
    for (const Field& field : spool.schema()) builders_.emplace_back(field.type);
  }

  Result<> Take(const Chunk& chunk) {
    std::vector<Vector> keys;
    for (std::size_t i = builders_.size(); i < chunk.columns(); ++i) keys.push_back(chunk[i]);
    const std::size_t rows = chunk.rows();
    for (std::size_t begin = 0, end = 0; begin < rows; begin = end) {
      const auto is_alike = [&](const Vector& key) { return KeyAt(key, begin) == KeyAt(key, end); };
      while (++end < rows && std::ranges::all_of(keys, is_alike)) {
      }
      Engine::TextRow values;
      for (const Vector& key : keys) values.emplace_back(KeyAt(key, begin));
      HAUL_TRY(Add(HAUL_TRY(collection_.group_of(values)), chunk, begin, end));
    }
    return {};
  }

 private:
  static std::optional<std::string_view> KeyAt(const Vector& key, std::size_t row) {
    return key.IsNull(row) ? std::nullopt : std::optional(key.Text(row));
  }

  Result<> Add(const std::string& group, const Chunk& chunk, std::size_t begin, std::size_t end) {
    Batch batch{.rows = end - begin};
    try {
      for (std::size_t i = 0; i < builders_.size(); ++i) {
        builders_[i].Clear();
        FromVector(chunk[i], collection_.columns[i].type, begin, end, builders_[i]);
        batch.columns.push_back(builders_[i].Finish());
      }
    } catch (const std::range_error& error) {
      return Fail(BadData("DFExecutorUserError", error.what()));
    }
    return spool_.Add(group, batch);
  }

  const Collection& collection_;
  RowSpool& spool_;
  std::vector<ValueBuilder> builders_;
};

}  // namespace

Result<std::shared_ptr<RowSpool>> Collection::Run(const Relation& rows, Engine& engine) const {
  Schema schema;
  std::vector<std::string> items;
  std::vector<std::string> order;
  for (const StreamColumn& column : columns) {
    schema.push_back({.name = column.name, .type = StoredTypeOf(column.type)});
    // The type says how a vector is read, so it must be just that.
    items.push_back(fmt::format("CAST({} AS {})", column.sql, column.type.Sql()));
  }
  for (const std::string& key : keys) {
    items.push_back(fmt::format("CAST({} AS VARCHAR)", key));
    order.push_back(std::to_string(items.size()));
  }
  if (!rows.order.empty()) order.push_back(rows.OrderSql());
  std::shared_ptr<RowSpool> spool = HAUL_TRY(RowSpool::Create(std::move(schema)));
  if (items.empty()) return spool;
  Collector collector(*this, *spool);
  HAUL_TRY(engine.Stream(
      fmt::format("SELECT {} FROM ({}) {}", fmt::join(items, ", "), rows.sql, OrderClause(order)),
      std::bind_front(&Collector::Take, &collector)));
  return spool;
}

std::string RowNumberSql(const Relation& rows) {
  return fmt::format("row_number() OVER ({})",
                     rows.order.empty() ? "" : OrderClause({rows.OrderSql()}));
}

}  // namespace haul::flow
