#include "database/odbc/description.h"

#include <algorithm>
#include <utility>

namespace haul::odbc {
namespace {

Kind KindOf(const Description& description) {
  const bool is_unsigned = description.is_unsigned;
  switch (description.sql_type) {
    case SQL_BIT:
      return Kind::kBoolean;
    case SQL_TINYINT:
      return is_unsigned ? Kind::kByte : Kind::kSByte;
    case SQL_SMALLINT:
      return is_unsigned ? Kind::kUInt16 : Kind::kInt16;
    case SQL_INTEGER:
      return is_unsigned ? Kind::kUInt32 : Kind::kInt32;
    case SQL_BIGINT:
      return is_unsigned ? Kind::kUInt64 : Kind::kInt64;
    case SQL_REAL:
      return Kind::kSingle;
    case SQL_FLOAT:
    case SQL_DOUBLE:
      return Kind::kDouble;
    case SQL_DECIMAL:
    case SQL_NUMERIC:
      return Kind::kDecimal;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
    case SQL_SS_UDT:
      return Kind::kBytes;
    case SQL_GUID:
      return Kind::kGuid;
    case SQL_TYPE_DATE:
      return Kind::kDate;
    case SQL_TYPE_TIME:
    case SQL_SS_TIME2:
      return Kind::kTime;
    case SQL_TYPE_TIMESTAMP:
      return Kind::kDateTime;
    case SQL_SS_TIMESTAMPOFFSET:
      return Kind::kDateTimeOffset;
    default:
      return Kind::kString;
  }
}

}  // namespace

SqlColumn ColumnOf(const Description& description) {
  SqlColumn column{.name = description.name,
                   .type = {.kind = KindOf(description)},
                   .is_nullable = description.is_nullable,
                   .is_identity = description.is_identity};
  const int digits = description.fraction_digits;
  switch (description.sql_type) {
    case SQL_DECIMAL:
    case SQL_NUMERIC:
      if (description.size <= kMaxPrecision && digits >= 0 &&
          std::cmp_less_equal(digits, description.size)) {
        column.type.precision = static_cast<int>(description.size);
        column.type.scale = digits;
      }
      break;
    case SQL_CHAR:
    case SQL_WCHAR:
    case SQL_BINARY:
      column.is_padded = true;
      [[fallthrough]];
    case SQL_VARCHAR:
    case SQL_WVARCHAR:
    case SQL_VARBINARY:
      column.length = description.size;
      break;
    case SQL_TYPE_TIME:
    case SQL_SS_TIME2:
    case SQL_TYPE_TIMESTAMP:
    case SQL_SS_TIMESTAMPOFFSET:
      column.ticks_per_minute = TicksPerMinute(std::clamp(digits, 0, 9));
      break;
    default:
      break;
  }
  return column;
}

}  // namespace haul::odbc
