#include "database/mysql/decoder.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cstring>

#include "base/text.h"
#include "types/calendar.h"

namespace haul {
namespace {

constexpr std::size_t kMicroDigits = 6;

/// The digits of decimals and GUIDs are text in both protocols.
std::optional<Recast> RecastOf(const MYSQL_FIELD& field, const SqlColumn& column) {
  const bool is_text_guid = column.type.kind == Kind::kGuid && field.length != 16;
  if (column.type.kind != Kind::kDecimal && !is_text_guid) return std::nullopt;
  return Recast(column.name, {.kind = Kind::kString}, column.type);
}

/// A value after its length, which takes one, three, four or nine bytes.
std::string_view Counted(const char* at) {
  std::uint64_t size = Load<std::uint8_t>(at++);
  if (size < 252) return {at, size};
  const std::size_t width = size == 254 ? 8 : size - 250;
  size = 0;
  std::memcpy(&size, at, width);
  return {at + width, size};
}

/// The server leaves out the trailing fields that are zero.
MYSQL_TIME UnpackTime(std::string_view packed, bool is_span) {
  std::array<std::uint8_t, 12> bytes{};
  std::memcpy(bytes.data(), packed.data(), std::min(packed.size(), bytes.size()));
  if (is_span) {
    return {.hour = Load<std::uint32_t>(&bytes[1]) * 24 + bytes[5],
            .minute = bytes[6],
            .second = bytes[7],
            .second_part = Load<std::uint32_t>(&bytes[8]),
            .neg = static_cast<my_bool>(bytes[0])};
  }
  return {.year = Load<std::uint16_t>(bytes.data()),
          .month = bytes[2],
          .day = bytes[3],
          .hour = bytes[4],
          .minute = bytes[5],
          .second = bytes[6],
          .second_part = Load<std::uint32_t>(&bytes[7])};
}

/// `2026-03-09 17:04:11.52`, or as much of that as there is; a span is `-838:59:59.52`.
MYSQL_TIME ParseTime(std::string_view text, bool is_span) {
  MYSQL_TIME time{.neg = static_cast<my_bool>(Consume(text, "-"))};
  const std::array fields{&time.year, &time.month,  &time.day,
                          &time.hour, &time.minute, &time.second};
  for (unsigned* field : std::span(fields).subspan(is_span ? 3 : 0)) {
    text = {std::from_chars(text.begin(), text.end(), *field).ptr, text.end()};
    if (!text.empty()) text.remove_prefix(1);
  }
  for (std::size_t i = 0; i < kMicroDigits; ++i) {
    time.second_part = time.second_part * 10 + (i < text.size() ? text[i] - '0' : 0);
  }
  return time;
}

template <typename Number>
Number Parsed(std::string_view text) {
  Number number{};
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

}  // namespace

MySqlDecoder::MySqlDecoder(const MYSQL_FIELD& field, const SqlColumn& column,
                           const MySqlReading& reading)
    : name_(column.name),
      wire_type_(field.type),
      is_unsigned_((field.flags & UNSIGNED_FLAG) != 0),
      kind_(column.type.kind),
      reading_(reading),
      recast_(RecastOf(field, column)),
      values_(recast_ ? Type{.kind = Kind::kString} : column.type) {}

std::size_t MySqlDecoder::Binary(const char* value) {
  switch (wire_type_) {
    case MYSQL_TYPE_TINY:
      return Number<std::int8_t>(value);
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_YEAR:
      return Number<std::int16_t>(value);
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
      return Number<std::int32_t>(value);
    case MYSQL_TYPE_LONGLONG:
      return Number<std::int64_t>(value);
    case MYSQL_TYPE_FLOAT:
      values_.Real(Load<float>(value));
      return sizeof(float);
    case MYSQL_TYPE_DOUBLE:
      values_.Real(Load<double>(value));
      return sizeof(double);
    default:
      break;
  }
  const std::string_view bytes = Counted(value);
  if (kind_ >= Kind::kDate) {
    Time(UnpackTime(bytes, kind_ == Kind::kTimeSpan));
  } else {
    Bytes(bytes);
  }
  return static_cast<std::size_t>(bytes.end() - value);
}

void MySqlDecoder::Text(std::string_view value) {
  if (kind_ >= Kind::kDate) {
    Time(ParseTime(value, kind_ == Kind::kTimeSpan));
  } else if (kind_ == Kind::kSingle) {
    Refuse("among several statements, MySQL cuts a float to six digits",
           "Cast the column to double, or make the query one statement.");
  } else if (kind_ == Kind::kDouble) {
    values_.Real(Parsed<double>(value));
  } else if (kind_ <= Kind::kUInt64 && wire_type_ != MYSQL_TYPE_BIT) {
    Integer(is_unsigned_ ? static_cast<std::int64_t>(Parsed<std::uint64_t>(value))
                         : Parsed<std::int64_t>(value));
  } else {
    Bytes(value);
  }
}

Result<Column> MySqlDecoder::Finish() {
  if (refusal_) return Fail(*refusal_);
  if (!recast_) return values_.Finish();
  Result<Column> column = (*recast_)(values_.Finish());
  if (!column && kind_ == Kind::kGuid) {
    column.error().remedy = "Set the linked service's guidFormat to None to read it as text.";
  }
  return column;
}

template <typename Signed>
std::size_t MySqlDecoder::Number(const char* value) {
  Integer(is_unsigned_ ? static_cast<std::int64_t>(Load<std::make_unsigned_t<Signed>>(value))
                       : std::int64_t{Load<Signed>(value)});
  return sizeof(Signed);
}

void MySqlDecoder::Integer(std::int64_t value) {
  if (kind_ == Kind::kBoolean && value != 0 && value != 1) [[unlikely]] {
    if (reading_.tiny != MySqlReading::Tiny::kLaxBoolean) {
      Refuse(fmt::format("a tinyint(1) is read as a Boolean, and {} is none", value),
             "Set the linked service's treatTinyAsBoolean to false to read numbers, or to true to "
             "take all but 0 for true.");
    }
    value = 1;
  }
  values_.Integer(value);
}

void MySqlDecoder::Time(const MYSQL_TIME& time) {
  ClockReading clock{.year = time.year,
                     .month = static_cast<int>(time.month),
                     .day = static_cast<int>(time.day),
                     .hour = static_cast<int>(time.hour),
                     .minute = static_cast<int>(time.minute),
                     .second = static_cast<int>(time.second),
                     .nanos = static_cast<std::int32_t>(time.second_part * 1000)};
  if (kind_ == Kind::kTimeSpan) {
    const Moment span{.seconds = clock.SecondOfDay(), .nanos = clock.nanos};
    return values_.Time(time.neg != 0 ? Negate(span) : span);
  }
  if (!clock.IsValid()) [[unlikely]] {
    const bool is_zero = time.year == 0 && time.month == 0 && time.day == 0;
    if (!is_zero || !reading_.converts_zero_dates) {
      return Refuse(fmt::format("{:04}-{:02}-{:02} is no date", time.year, time.month, time.day),
                    is_zero ? "Set the linked service's convertZeroDateTime to read it as "
                              "0001-01-01, or cast the column to text in a query."
                            : "Cast the column to text in a query.");
    }
    clock.year = clock.month = clock.day = 1;
  }
  if (kind_ == Kind::kDate) return values_.Integer(clock.Days());
  values_.Time(clock.ToMoment());
}

void MySqlDecoder::Bytes(std::string_view value) {
  if (wire_type_ != MYSQL_TYPE_BIT || kind_ == Kind::kBytes) return values_.Text(value);
  std::uint64_t bits = 0;
  for (const char byte : value) bits = bits << 8 | static_cast<std::uint8_t>(byte);
  Integer(static_cast<std::int64_t>(bits));
}

void MySqlDecoder::Refuse(std::string message, std::string remedy) {
  if (refusal_) return;
  refusal_ = {.fault = Fault::kBadData,
              .code = "SqlDataTypeNotSupported",
              .where = "column " + Quote(name_),
              .message = std::move(message),
              .remedy = std::move(remedy)};
}

}  // namespace haul
