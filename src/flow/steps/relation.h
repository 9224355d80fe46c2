#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "flow/expression/type.h"

namespace haul::flow {

/// A column that a flow can see. Two may have the same name.
struct StreamColumn {
  std::string name;
  std::string sql;  ///< Its name in the relation's SQL, which needs no quotes.
  FlowType type;
  std::string origin;                ///< The step that made or last changed it.
  std::vector<std::string> streams;  ///< Those that it came through, oldest first.
  bool is_drifted = false;
};

/// What alterRow says of a row.
enum class RowMark : std::uint8_t { kInsert, kUpdate, kUpsert, kDelete };

struct OrderKey {
  std::string sql;  ///< A column's name in SQL.
  bool is_descending = false;
  bool has_nulls_first = true;
  bool is_ordinal = false;  ///< A rising BIGINT.
};

/// The rows of a stream, as SQL that has not run.
struct Relation {
  /// A SELECT that yields every column named below, and maybe more. Run it once only.
  std::string sql;
  std::vector<StreamColumn> columns;

  // The names in SQL of hidden columns; empty where the stream has none. DuckDB never computes one
  // that no query selects.
  std::string mark;    ///< A RowMark's number. Without it, every row is an insert.
  std::string match;   ///< Whether the last lookup or outer join found a partner.
  std::string errors;  ///< A MAP from the id of each failed assertion or cast to its text.
  /// The rows' one order, whatever the number of threads. Empty for at most one row.
  std::vector<OrderKey> order;

  bool is_sorted = false;   ///< The flow asked for `order`, so a sink must keep it.
  bool is_in_order = true;  ///< `order` is that of the scan which `sql` reads, row by row.
  bool is_open = false;     ///< In a rehearsal: a run may find more columns.

  /// What follows ORDER BY; empty if `order` is.
  [[nodiscard]] std::string OrderSql() const;
};

}  // namespace haul::flow
