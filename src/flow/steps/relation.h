#pragma once

#include <cstdint>
#include <string>
#include <string_view>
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
  /// The last of `streams` to name it anew, which settles what `stream@name` means if two fit.
  std::string alias;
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

  bool is_open = false;            ///< In a rehearsal: a run may find more columns.
  bool has_unknown_names = false;  ///< In a rehearsal: and not only drifted ones.
  int depth = 0;                   ///< How many subqueries `sql` nests.

  /// What follows ORDER BY; empty if `order` is.
  [[nodiscard]] std::string OrderSql() const;

  /// The names in SQL that it has, hidden ones too. Some may come twice.
  [[nodiscard]] std::vector<std::string*> SqlNames();

  /// Makes `sql` "SELECT `items` FROM (`sql`) `rest`".
  void Select(std::string_view items, std::string_view rest = {});
  /// Adds columns to `sql`, each "expression AS name".
  void Extend(const std::vector<std::string>& items);
  void Filter(std::string_view condition);

  /// Puts `keys` before `order`, which then breaks ties.
  void OrderBy(const std::vector<OrderKey>& keys);
};

/// What follows ORDER BY.
std::string OrderSql(const std::vector<OrderKey>& keys);

/// "a, b"
std::string CommaList(const std::vector<std::string>& items);

}  // namespace haul::flow
