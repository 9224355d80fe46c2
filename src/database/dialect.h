#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "database/table.h"

namespace haul {

/// What the SQL that haul writes must know of a server. Templates are fmt's, with named fields.
struct Dialect {
  [[nodiscard]] std::string Quoted(std::string_view name) const;
  [[nodiscard]] std::string Quoted(const SqlName& name) const;

  /// A text literal. The connection must be in a mode where only a quote needs escaping.
  [[nodiscard]] std::string Literal(std::string_view text) const;

  /// Dialects of one family share the names of types, which `autoCreate` then carries over.
  std::string_view family;
  char open_quote = '"';
  char close_quote = '"';
  std::string_view text_prefix;  ///< Of a literal: `N`.
  std::string_view time_literal = "TIMESTAMP '{date} {time}'";
  bool has_backslash_escapes = false;  ///< In the literals of users' statements.

  /// For `autoCreate`. A kind that is absent takes that of kString; without that, there is none.
  /// That of kDecimal has `{precision}` and `{scale}`.
  std::map<Kind, std::string_view> types;
  std::string_view open_decimal;  ///< For one without a precision.
  int most_digits = 38;           ///< A wider decimal becomes text.
  std::string_view key_text;      ///< In place of kString's, where a key needs a shorter type.
  std::string_view create_table = "CREATE TABLE {table} ({columns})";

  /// A table that goes with its connection. Empty if there are none, so that it has no upsert.
  std::string_view create_temporary = "CREATE TEMPORARY TABLE {table} ({columns})";
  std::string_view drop_temporary = "DROP TABLE {table}";
  std::string_view temporary_prefix;
  std::string_view analyze;  ///< Gives the planner the size of `{table}`.

  /// In the CREATE TABLE of an interim table, for a server whose UPDATE and DELETE can join quickly
  /// only by an index. `index_prefix` follows a column that is too long for one.
  std::string_view index_clause;
  std::string_view index_prefix;

  /// `t` is the target and `i` the interim table. Each assignment is `{column} = i.{column}`.
  std::string_view update_join =
      "UPDATE {table} AS t SET {assignments} FROM {interim} AS i WHERE {match}";
  std::string_view assignment = "{column} = i.{column}";

  /// Around and in an INSERT that gives an identity column its values.
  std::string_view identity_on;
  std::string_view identity_off;
  std::string_view identity_clause;

  /// Empty if it has none. Then haul looks for the rows that it would refuse by queries.
  std::string_view savepoint = "SAVEPOINT haul";
  std::string_view undo_savepoint = "ROLLBACK TO SAVEPOINT haul";
  std::string_view release_savepoint = "RELEASE SAVEPOINT haul";

  /// If not, CREATE, DROP, ALTER and TRUNCATE must stay outside a transaction.
  bool rolls_back_definitions = true;

  /// Two readings of a table must differ only by what their transaction did between them. Either
  /// this follows the table's name, or the transaction is Isolation::kRepeatableRead.
  std::string_view stable_read_hint;

  std::string_view lock_table;  ///< For `sqlWriterUseTableLock`, where bulk copy has no hint.

  /// How several connections share the reading of one table. Empty if the server has no way.
  struct Pages {
    std::string_view count;  ///< Of the table that the literal `{table}` names. No row if unfit.
    std::string_view from;   ///< The condition that a row is on `{page}` or after it.
    std::string_view hold;   ///< Keeps `{table}` from being emptied, or fails rather than wait.
  } pages;
};

}  // namespace haul
