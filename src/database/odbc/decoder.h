#pragma once

#include <optional>
#include <string>

#include "database/odbc/api.h"
#include "database/recast.h"
#include "database/table.h"
#include "format/value_builder.h"

namespace haul::odbc {

/// Makes a column from values in one of ODBC's C types. Any kind may come as text.
class Decoder {
 public:
  Decoder(const SqlColumn& column, SQLSMALLINT c_type);

  void Null() { builder_.Null(); }
  void Add(std::string_view bytes);

  /// The values since the last Clear(), which are valid until the next.
  Result<Column> Finish();
  void Clear() { builder_.Clear(); }

 private:
  void AddText(std::string_view text);
  void AddTimestamp(const SQL_TIMESTAMP_STRUCT& stamp, int offset_minutes);

  Kind kind_;
  SQLSMALLINT c_type_;
  bool rounds_to_milliseconds_;
  std::optional<Recast> parse_;
  ValueBuilder builder_;
  std::string utf8_;
};

/// The size of the zero that a driver puts after a value of this C type.
constexpr std::size_t TerminatorOf(SQLSMALLINT c_type) {
  if (c_type == SQL_C_WCHAR) return sizeof(SQLWCHAR);
  return c_type == SQL_C_CHAR ? 1 : 0;
}

}  // namespace haul::odbc
