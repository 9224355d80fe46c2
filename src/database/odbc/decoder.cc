#include "database/odbc/decoder.h"

#include <algorithm>

#include "types/calendar.h"

namespace haul::odbc {
namespace {

constexpr std::int32_t kNanosPerMillisecond = 1'000'000;

std::optional<Recast> ParserFor(const SqlColumn& column, SQLSMALLINT c_type) {
  if (TerminatorOf(c_type) == 0 || column.type.kind == Kind::kString) return std::nullopt;
  return Recast(column.name, {}, column.type);
}

}  // namespace

Decoder::Decoder(const SqlColumn& column, SQLSMALLINT c_type)
    : kind_(column.type.kind),
      c_type_(c_type),
      // SQL Server's datetime counts three-hundredths of a second, which .NET rounds so.
      rounds_to_milliseconds_(column.ticks_per_minute == 18'000),
      parse_(ParserFor(column, c_type)),
      builder_(parse_ ? Type{} : column.type) {}

void Decoder::Add(std::string_view bytes) {
  const char* value = bytes.data();
  switch (c_type_) {
    case SQL_C_BIT:
      return builder_.Integer(*value != 0 ? 1 : 0);
    case SQL_C_SBIGINT:
    case SQL_C_UBIGINT:
      return builder_.Integer(Load<std::int64_t>(value));
    case SQL_C_FLOAT:
      return builder_.Real(Load<float>(value));
    case SQL_C_DOUBLE:
      return builder_.Real(Load<double>(value));
    case SQL_C_CHAR:
      return AddText(bytes);
    case SQL_C_WCHAR:
      AssignUtf8({reinterpret_cast<const char16_t*>(value), bytes.size() / 2}, utf8_);
      return builder_.Text(utf8_);
    case SQL_C_TYPE_DATE: {
      const auto date = Load<SQL_DATE_STRUCT>(value);
      return builder_.Integer(
          ClockReading{.year = date.year, .month = date.month, .day = date.day}.Days());
    }
    case SQL_C_TYPE_TIMESTAMP:
      return AddTimestamp(Load<SQL_TIMESTAMP_STRUCT>(value), 0);
    default:
      break;
  }
  // SQL Server's own two structures come as binary values.
  if (kind_ == Kind::kTime) {
    const auto time = Load<SQL_SS_TIME2_STRUCT>(value);
    builder_.Time({.seconds = time.hour * 3600 + time.minute * 60 + time.second,
                   .nanos = static_cast<std::int32_t>(time.fraction)});
  } else if (kind_ == Kind::kDateTimeOffset) {
    const auto zoned = Load<SQL_SS_TIMESTAMPOFFSET_STRUCT>(value);
    AddTimestamp(Load<SQL_TIMESTAMP_STRUCT>(value),
                 zoned.timezone_hour * 60 + zoned.timezone_minute);
  } else {
    builder_.Text(bytes);
  }
}

void Decoder::AddText(std::string_view text) {
  if (kind_ != Kind::kDecimal || !text.contains(',')) return builder_.Text(text);
  // Some drivers take the decimal mark from the locale. None groups digits.
  utf8_ = text;
  std::ranges::replace(utf8_, ',', '.');
  builder_.Text(utf8_);
}

void Decoder::AddTimestamp(const SQL_TIMESTAMP_STRUCT& stamp, int offset_minutes) {
  auto nanos = static_cast<std::int32_t>(stamp.fraction);
  if (rounds_to_milliseconds_) {
    nanos = std::min((nanos + kNanosPerMillisecond / 2) / kNanosPerMillisecond, 999) *
            kNanosPerMillisecond;
  }
  builder_.Time(ClockReading{.year = stamp.year,
                             .month = stamp.month,
                             .day = stamp.day,
                             .hour = stamp.hour,
                             .minute = stamp.minute,
                             .second = stamp.second,
                             .nanos = nanos,
                             .offset_minutes = offset_minutes}
                    .ToMoment());
}

Result<Column> Decoder::Finish() {
  const Column column = builder_.Finish();
  return parse_ ? (*parse_)(column) : column;
}

}  // namespace haul::odbc
