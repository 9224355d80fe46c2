#pragma once

#include <mysql.h>

#include <optional>
#include <string>
#include <string_view>

#include "database/mysql/settings.h"
#include "database/recast.h"
#include "database/table.h"
#include "format/value_builder.h"

namespace haul {

/// Collects the values of one column of a result, from either of MySQL's two protocols.
class MySqlDecoder {
 public:
  MySqlDecoder(const MYSQL_FIELD& field, const SqlColumn& column, const MySqlReading& reading);

  void Null() { values_.Null(); }

  /// A value of a prepared statement's. Returns its size in the row.
  std::size_t Binary(const char* value);

  /// A value of any other statement's.
  void Text(std::string_view value);

  /// The values since the last Clear(), unless one of them could not be read exactly.
  Result<Column> Finish();
  void Clear() { values_.Clear(); }

 private:
  template <typename Signed>
  std::size_t Number(const char* value);
  void Integer(std::int64_t value);
  void Time(const MYSQL_TIME& time);
  void Bytes(std::string_view value);
  void Refuse(std::string message, std::string remedy);

  std::string name_;
  enum_field_types wire_type_;
  bool is_unsigned_;
  Kind kind_;
  MySqlReading reading_;
  std::optional<Recast> recast_;  // From text, if that is what `values_` holds.
  ValueBuilder values_;
  std::optional<Error> refusal_;
};

}  // namespace haul
