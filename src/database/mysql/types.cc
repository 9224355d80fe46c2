#include "database/mysql/types.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/text.h"

namespace haul {
namespace {

constexpr unsigned kBinaryCharset = 63;
constexpr std::size_t kBytesPerCharacter = 4;  // Of utf8mb4, in which the server measures a result.
constexpr std::size_t kFinestFraction = 6;
constexpr std::size_t kLongestVarchar = 255;  // Longer ones soon add up to more than a row holds.

/// What a result and a table's definition both tell of a type.
struct Shape {
  enum_field_types type = MYSQL_TYPE_BLOB;
  bool is_binary = false;
  bool is_unsigned = false;
  std::size_t size = 0;  // In digits, bits, characters or bytes.
  std::size_t scale = 0;
};

using NamedType = std::pair<std::string_view, enum_field_types>;

// Any other is a blob, spatial or a vector.
constexpr auto kTypes = std::to_array<NamedType>({
    {"tinyint", MYSQL_TYPE_TINY},
    {"smallint", MYSQL_TYPE_SHORT},
    {"mediumint", MYSQL_TYPE_INT24},
    {"int", MYSQL_TYPE_LONG},
    {"bigint", MYSQL_TYPE_LONGLONG},
    {"bit", MYSQL_TYPE_BIT},
    {"year", MYSQL_TYPE_YEAR},
    {"decimal", MYSQL_TYPE_NEWDECIMAL},
    {"float", MYSQL_TYPE_FLOAT},
    {"double", MYSQL_TYPE_DOUBLE},
    {"date", MYSQL_TYPE_DATE},
    {"time", MYSQL_TYPE_TIME},
    {"datetime", MYSQL_TYPE_DATETIME},
    {"timestamp", MYSQL_TYPE_TIMESTAMP},
    {"char", MYSQL_TYPE_STRING},
    {"varchar", MYSQL_TYPE_VAR_STRING},
    {"binary", MYSQL_TYPE_STRING},
    {"varbinary", MYSQL_TYPE_VAR_STRING},
    {"tinytext", MYSQL_TYPE_BLOB},
    {"text", MYSQL_TYPE_BLOB},
    {"mediumtext", MYSQL_TYPE_BLOB},
    {"longtext", MYSQL_TYPE_BLOB},
    {"json", MYSQL_TYPE_JSON},
    {"enum", MYSQL_TYPE_ENUM},
    {"set", MYSQL_TYPE_ENUM},
    // MariaDB's, which it gives and takes as text.
    {"uuid", MYSQL_TYPE_ENUM},
    {"inet4", MYSQL_TYPE_ENUM},
    {"inet6", MYSQL_TYPE_ENUM},
});

bool IsGuid(const Shape& shape, const MySqlReading& reading) {
  using enum MySqlReading::Guids;
  if (shape.type != MYSQL_TYPE_STRING) return false;
  if (shape.is_binary) return reading.guids == kBinary16 && shape.size == 16;
  return (reading.guids == kChar36 && shape.size == 36) ||
         (reading.guids == kChar32 && shape.size == 32);
}

Kind KindOf(const Shape& shape, const MySqlReading& reading) {
  switch (shape.type) {
    case MYSQL_TYPE_TINY:
      if (shape.is_unsigned) return Kind::kInt16;
      return shape.size == 1 && reading.tiny != MySqlReading::Tiny::kInteger ? Kind::kBoolean
                                                                             : Kind::kSByte;
    case MYSQL_TYPE_SHORT:
      return shape.is_unsigned ? Kind::kUInt16 : Kind::kInt16;
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
      return shape.is_unsigned ? Kind::kUInt32 : Kind::kInt32;
    case MYSQL_TYPE_LONGLONG:
      return shape.is_unsigned ? Kind::kUInt64 : Kind::kInt64;
    case MYSQL_TYPE_YEAR:
      return Kind::kInt32;
    case MYSQL_TYPE_BIT:
      if (!reading.has_legacy_bits) return Kind::kUInt64;
      return shape.size == 1 ? Kind::kBoolean : Kind::kBytes;
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL:
      return Kind::kDecimal;
    case MYSQL_TYPE_FLOAT:
      return Kind::kSingle;
    case MYSQL_TYPE_DOUBLE:
      return Kind::kDouble;
    case MYSQL_TYPE_DATE:
      return Kind::kDate;
    case MYSQL_TYPE_TIME:
      return Kind::kTimeSpan;
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP:
      return Kind::kDateTime;
    case MYSQL_TYPE_JSON:
    case MYSQL_TYPE_NULL:
      return Kind::kString;
    default:
      if (IsGuid(shape, reading)) return Kind::kGuid;
      return shape.is_binary ? Kind::kBytes : Kind::kString;
  }
}

SqlColumn ColumnOf(const Shape& shape, const MySqlReading& reading) {
  SqlColumn column{.type = {.kind = KindOf(shape, reading)}};
  const Kind kind = column.type.kind;
  if (kind == Kind::kDecimal && shape.scale <= shape.size && shape.size <= kMaxPrecision) {
    column.type.precision = static_cast<int>(shape.size);
    column.type.scale = static_cast<int>(shape.scale);
  } else if (kind == Kind::kDateTime || kind == Kind::kTimeSpan) {
    const std::size_t digits = std::min(shape.scale, kFinestFraction);
    column.ticks_per_minute = TicksPerMinute(static_cast<int>(digits));
  } else if (kind == Kind::kString || kind == Kind::kBytes) {
    column.is_padded = shape.type == MYSQL_TYPE_STRING;
    column.is_respelt = shape.type == MYSQL_TYPE_JSON || shape.type == MYSQL_TYPE_ENUM;
    if (column.is_padded || shape.type == MYSQL_TYPE_VAR_STRING) column.length = shape.size;
    if (kind == Kind::kBytes) column.unit = SqlColumn::Unit::kBytes;
  }
  return column;
}

/// Takes `mark` and the number after it off `rest`. 0 if they are not there.
std::size_t TakeNumber(std::string_view& rest, std::string_view mark) {
  std::size_t number = 0;
  if (Consume(rest, mark)) {
    rest = {std::from_chars(rest.begin(), rest.end(), number).ptr, rest.end()};
  }
  return number;
}

}  // namespace

SqlColumn MySqlColumnOf(const MYSQL_FIELD& field, const MySqlReading& reading) {
  Shape shape{.type = (field.flags & (ENUM_FLAG | SET_FLAG)) != 0 ? MYSQL_TYPE_ENUM : field.type,
              .is_binary = field.charsetnr == kBinaryCharset,
              .is_unsigned = (field.flags & UNSIGNED_FLAG) != 0,
              .size = field.length,
              .scale = field.decimals};
  if (shape.type == MYSQL_TYPE_NEWDECIMAL) {
    shape.size -= (shape.scale > 0 ? 1 : 0) + (shape.is_unsigned ? 0 : 1);  // Its point and sign.
  } else if (!shape.is_binary && shape.type >= MYSQL_TYPE_VAR_STRING) {
    shape.size /= kBytesPerCharacter;
  }
  SqlColumn column = ColumnOf(shape, reading);
  column.name = field.name;
  if (shape.type == MYSQL_TYPE_JSON) {
    column.declared = "json";
  } else if (column.length > 0 && column.length <= kLongestVarchar) {
    column.declared = fmt::format("var{}({})", shape.is_binary ? "binary" : "char", column.length);
  }
  return column;
}

SqlColumn MySqlColumnOf(std::string_view declared, const MySqlReading& reading) {
  const std::string_view name = declared.substr(0, declared.find_first_of("( "));
  const auto* const named = std::ranges::find(kTypes, name, &NamedType::first);
  Shape shape{.is_binary = named == kTypes.end() || name.ends_with("binary")};
  if (named != kTypes.end()) shape.type = named->second;
  std::string_view rest = declared.substr(name.size());
  shape.size = TakeNumber(rest, "(");
  shape.scale = shape.type == MYSQL_TYPE_NEWDECIMAL ? TakeNumber(rest, ",") : shape.size;
  shape.is_unsigned = rest.contains("unsigned");
  SqlColumn column = ColumnOf(shape, reading);
  column.declared = declared;
  return column;
}

}  // namespace haul
