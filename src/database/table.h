#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "types/type.h"

namespace haul {

/// The name of a table or procedure, as it is without quotes. Only the last part must be there.
struct SqlName {
  /// Splits `[sales].[q1.raw]`, `"a".b` or `` `a` `` at the dots outside its quotes.
  static SqlName Parse(std::string_view text);

  /// For messages: `sales.q1.raw`.
  [[nodiscard]] std::string Plain() const;

  std::string catalog;
  std::string schema;
  std::string name;
};

/// A column of a table or of a result.
struct SqlColumn {
  bool operator==(const SqlColumn&) const = default;

  std::string name;
  Type type;             ///< In which its connection gives and takes the values. Never nested.
  std::string declared;  ///< As CREATE TABLE spells its type: `nvarchar(50)`. Empty if unknown.

  /// The longest text or binary value, or 0 for any. Text counts in `unit`s.
  std::size_t length = 0;
  enum class Unit : std::uint8_t { kCodePoints, kUtf16, kBytes } unit = Unit::kCodePoints;
  bool is_padded = false;  ///< It adds or drops trailing spaces; if binary, it adds zeros.

  /// How finely it keeps a time: 60,000 for milliseconds. 0 for all that a Moment has.
  std::int64_t ticks_per_minute = 0;

  bool is_respelt = false;  ///< Its text comes back in the server's spelling, as `jsonb` does.

  // Only a table's columns have these.
  std::string collation;  ///< The clause that makes another column compare alike: `COLLATE x`.
  bool is_nullable = true;
  bool has_default = false;
  bool is_identity = false;
  bool is_computed = false;  ///< It takes no value.
};

using SqlColumns = std::vector<SqlColumn>;

/// For a time with so many digits after the second.
constexpr std::int64_t TicksPerMinute(int fraction_digits) {
  return fraction_digits == 0 ? 60 : 10 * TicksPerMinute(fraction_digits - 1);
}

struct SqlTable {
  SqlColumns columns;
  std::vector<std::string> primary_key;

  /// All sets of columns that must be unique. Only a dialect without savepoints needs them.
  std::vector<std::vector<std::string>> unique_keys;

  bool rolls_back = true;  ///< Not so a MyISAM table.
};

Schema SchemaOf(const SqlColumns& columns);

}  // namespace haul
