#pragma once

#include <optional>
#include <span>
#include <vector>

#include "database/odbc/api.h"
#include "database/table.h"
#include "types/kernel.h"

namespace haul::odbc {

/// The bytes of one value, or nothing for NULL.
using Cell = std::optional<std::string_view>;

/// Gives a column's values as a driver takes them.
class Encoder {
 public:
  /// In one of ODBC's C types. Text is as SQL spells its literals.
  Encoder(const Type& type, SQLSMALLINT c_type);

  /// `kernel` gives each value's bytes.
  explicit Encoder(Kernel kernel) : kernel_(std::move(kernel)) {}

  /// One for each row, valid until the next call.
  std::span<const Cell> operator()(const Column& column);

 private:
  Kernel kernel_;  // Null if the values are bytes already.
  ColumnBuffer buffer_;
  std::vector<Cell> cells_;
};

/// The C type that carries a kind exactly.
SQLSMALLINT ParameterTypeOf(Kind kind);

/// What SQLBindParameter is told of the server's side.
struct ParameterShape {
  /// `longest` is the size in bytes of the longest value. To Microsoft's driver, a long one
  /// has the size 0, for a LONG type would be the old `ntext` or `image`.
  static ParameterShape Of(const SqlColumn& column, std::size_t longest, bool is_unsized_if_long);

  SQLSMALLINT sql_type;
  SQLULEN size = 0;
  SQLSMALLINT fraction_digits = 0;
};

}  // namespace haul::odbc
