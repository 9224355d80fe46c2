#include "database/odbc/encoder.h"

#include <fmt/compile.h>
#include <simdutf.h>

#include <algorithm>

#include "types/calendar.h"
#include "types/convert.h"

namespace haul::odbc {
namespace {

constexpr std::size_t kLongestShort = 8000;  // Bytes. Beyond it, servers have a type of its own.

template <typename Value>
Kernel AsItIs() {
  return EachToText<Value>(sizeof(Value), [](Value value, char* to) { return Put(to, value); });
}

SQL_TIMESTAMP_STRUCT TimestampOf(const ClockReading& reading) {
  return {.year = static_cast<SQLSMALLINT>(reading.year),
          .month = static_cast<SQLUSMALLINT>(reading.month),
          .day = static_cast<SQLUSMALLINT>(reading.day),
          .hour = static_cast<SQLUSMALLINT>(reading.hour),
          .minute = static_cast<SQLUSMALLINT>(reading.minute),
          .second = static_cast<SQLUSMALLINT>(reading.second),
          .fraction = static_cast<SQLUINTEGER>(reading.nanos)};
}

char* WriteDate(const ClockReading& at, char* to) {
  return fmt::format_to(to, FMT_COMPILE("{:04}-{:02}-{:02}"), at.year, at.month, at.day);
}

/// Without trailing zeros, which a coarser type would refuse.
char* WriteTime(const ClockReading& at, char* to) {
  to = fmt::format_to(to, FMT_COMPILE("{:02}:{:02}:{:02}"), at.hour, at.minute, at.second);
  if (at.nanos == 0) return to;
  to = fmt::format_to(to, FMT_COMPILE(".{:09}"), at.nanos);
  while (to[-1] == '0') --to;
  return to;
}

Kernel MomentWriter(Kind kind) {
  return EachToText<Moment>(64, [kind](const Moment& moment, char* to) {
    const ClockReading at = ClockReading::Of(moment);
    if (kind != Kind::kTime) to = Put(WriteDate(at, to), ' ');
    to = WriteTime(at, to);
    if (kind != Kind::kDateTimeOffset) return to;
    const int minutes = std::abs(at.offset_minutes);
    return fmt::format_to(to, FMT_COMPILE(" {}{:02}:{:02}"), at.offset_minutes < 0 ? '-' : '+',
                          minutes / 60, minutes % 60);
  });
}

Kernel TextWriter(const Type& type) {
  switch (type.kind) {
    case Kind::kString:
      return nullptr;
    case Kind::kDate:
      return EachToText<std::int64_t>(
          32, [](std::int64_t days, char* to) { return WriteDate(ClockReading::OfDay(days), to); });
    case Kind::kTime:
    case Kind::kDateTime:
    case Kind::kDateTimeOffset:
      return MomentWriter(type.kind);
    default:
      // Every type becomes text, in one step.
      return FindConversion(type, {}, {}).value_or(std::vector<Kernel>(1)).front();
  }
}

Kernel KernelFor(const Type& type, SQLSMALLINT c_type) {
  switch (c_type) {
    case SQL_C_SBIGINT:
      return AsItIs<std::int64_t>();
    case SQL_C_DOUBLE:
      return AsItIs<double>();
    case SQL_C_CHAR:
      return TextWriter(type);
    case SQL_C_WCHAR:
      return EachText(0, [](std::string_view text, char*& to) {
        to += 2 * simdutf::convert_utf8_to_utf16(text.data(), text.size(),
                                                 reinterpret_cast<char16_t*>(to));
        return Verdict::kExact;
      });
    case SQL_C_TYPE_DATE:
      return EachToText<std::int64_t>(sizeof(SQL_DATE_STRUCT), [](std::int64_t days, char* to) {
        const SQL_TIMESTAMP_STRUCT at = TimestampOf(ClockReading::OfDay(days));
        return Put(to, SQL_DATE_STRUCT{.year = at.year, .month = at.month, .day = at.day});
      });
    case SQL_C_TYPE_TIMESTAMP:
      return EachToText<Moment>(sizeof(SQL_TIMESTAMP_STRUCT), [](const Moment& moment, char* to) {
        return Put(to, TimestampOf(ClockReading::Of(moment)));
      });
    default:
      return nullptr;
  }
}

SQLSMALLINT FractionDigitsOf(const SqlColumn& column) {
  if (column.ticks_per_minute == 0) return 7;
  SQLSMALLINT digits = 0;
  while (TicksPerMinute(digits) < column.ticks_per_minute) ++digits;
  return digits;
}

}  // namespace

Encoder::Encoder(const Type& type, SQLSMALLINT c_type) : kernel_(KernelFor(type, c_type)) {}

std::span<const Cell> Encoder::operator()(const Column& column) {
  std::span<const std::string_view> values = column.values<std::string_view>();
  if (kernel_) {
    std::vector<Flaw> none;
    kernel_(column, buffer_, none);
    values = buffer_.View(column.count).values<std::string_view>();
  }
  cells_.clear();
  auto next = values.begin();
  for (const std::uint8_t is_present : column.present) {
    cells_.push_back(is_present != 0 ? Cell(*next++) : std::nullopt);
  }
  return cells_;
}

SQLSMALLINT ParameterTypeOf(Kind kind) {
  if (kind < Kind::kUInt64) return SQL_C_SBIGINT;
  switch (kind) {
    case Kind::kSingle:
    case Kind::kDouble:
      return SQL_C_DOUBLE;
    case Kind::kString:
      return SQL_C_WCHAR;
    case Kind::kBytes:
      return SQL_C_BINARY;
    case Kind::kDate:
      return SQL_C_TYPE_DATE;
    case Kind::kDateTime:
      return SQL_C_TYPE_TIMESTAMP;
    default:
      return SQL_C_CHAR;
  }
}

ParameterShape ParameterShape::Of(const SqlColumn& column, std::size_t longest,
                                  bool is_unsized_if_long) {
  const Type& type = column.type;
  const auto varying = [&](SQLSMALLINT plain, SQLSMALLINT large, std::size_t unit) {
    const SQLULEN size = std::max(longest / unit, std::size_t{1});
    if (longest <= kLongestShort) return ParameterShape{.sql_type = plain, .size = size};
    if (is_unsized_if_long) return ParameterShape{.sql_type = plain};
    return ParameterShape{.sql_type = large, .size = size};
  };
  switch (type.kind) {
    case Kind::kBoolean:
      return {.sql_type = SQL_BIT, .size = 1};
    case Kind::kSByte:
    case Kind::kByte:
    case Kind::kInt16:
    case Kind::kUInt16:
    case Kind::kInt32:
      return {.sql_type = SQL_INTEGER, .size = 10};
    case Kind::kUInt32:
    case Kind::kInt64:
      return {.sql_type = SQL_BIGINT, .size = 19};
    case Kind::kUInt64:
      return {.sql_type = SQL_DECIMAL, .size = 20};
    case Kind::kSingle:
      return {.sql_type = SQL_REAL, .size = 7};
    case Kind::kDouble:
      return {.sql_type = SQL_DOUBLE, .size = 15};
    case Kind::kString:
      return varying(SQL_WVARCHAR, SQL_WLONGVARCHAR, 2);
    case Kind::kBytes:
      return varying(SQL_VARBINARY, SQL_LONGVARBINARY, 1);
    case Kind::kDate:
      return {.sql_type = SQL_TYPE_DATE, .size = 10};
    case Kind::kDateTime: {
      const SQLSMALLINT digits = FractionDigitsOf(column);
      return {.sql_type = SQL_TYPE_TIMESTAMP,
              .size = digits == 0 ? 19U : 20U + digits,
              .fraction_digits = digits};
    }
    default:
      if (type.kind != Kind::kDecimal || type.precision == 0 || type.precision > 38) {
        return varying(SQL_VARCHAR, SQL_LONGVARCHAR, 1);
      }
      return {.sql_type = SQL_DECIMAL,
              .size = static_cast<SQLULEN>(type.precision),
              .fraction_digits = static_cast<SQLSMALLINT>(type.scale)};
  }
}

}  // namespace haul::odbc
