#include "database/tsql/data_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/text.h"

namespace haul::tsql {
namespace {

using enum Base;

struct Traits {
  std::string_view name;
  int system_id;
  std::string_view stored;
  Kind kind;
  int precision = 0;
  int scale = 0;
};

// In the order of Base.
// NOLINTBEGIN(modernize-use-designated-initializers): it is a table.
constexpr auto kTraits = std::to_array<Traits>({
    {"int", 56, "INTEGER", Kind::kInt32, 10},
    {"binary", 173, "BLOB", Kind::kBytes},
    {"varbinary", 165, "BLOB", Kind::kBytes},
    {"char", 175, "VARCHAR", Kind::kString},
    {"varchar", 167, "VARCHAR", Kind::kString},
    {"nchar", 239, "VARCHAR", Kind::kString},
    {"nvarchar", 231, "VARCHAR", Kind::kString},
    {"uniqueidentifier", 36, "UUID", Kind::kGuid},
    {"bit", 104, "BOOLEAN", Kind::kBoolean, 1},
    {"tinyint", 48, "UTINYINT", Kind::kByte, 3},
    {"smallint", 52, "SMALLINT", Kind::kInt16, 5},
    {"int", 56, "INTEGER", Kind::kInt32, 10},
    {"bigint", 127, "BIGINT", Kind::kInt64, 19},
    {"smallmoney", 122, "DECIMAL", Kind::kDecimal, 10, 4},
    {"money", 60, "DECIMAL", Kind::kDecimal, 19, 4},
    {"decimal", 106, "DECIMAL", Kind::kDecimal, 18},
    {"real", 59, "FLOAT", Kind::kSingle, 24},
    {"float", 62, "DOUBLE", Kind::kDouble, 53},
    {"time", 41, "TIME", Kind::kTime, 0, 7},
    {"date", 40, "DATE", Kind::kDate},
    {"smalldatetime", 58, "TIMESTAMP", Kind::kDateTime},
    {"datetime", 61, "TIMESTAMP", Kind::kDateTime, 0, 3},
    {"datetime2", 42, "TIMESTAMP", Kind::kDateTime, 0, 7},
    // DuckDB's own type for this forgets the offset.
    {"datetimeoffset", 43, "STRUCT(utc TIMESTAMP, minutes SMALLINT)", Kind::kDateTimeOffset, 0, 7},
    {"unknown", 0, "VARCHAR", Kind::kString},
});
// NOLINTEND(modernize-use-designated-initializers)

const Traits& TraitsOf(Base base) { return kTraits.at(std::to_underlying(base)); }

bool HasFraction(Base base) {
  return base == kTime || base == kDateTime2 || base == kDateTimeOffset;
}

int LongestOf(const DataType& type) { return type.is_unicode() ? 4000 : 8000; }

std::optional<DataType> WithArguments(DataType type, std::span<const int> arguments) {
  const int first = arguments[0];
  if (type.base == kDecimal && arguments.size() <= 2) {
    type.precision = first;
    type.scale = arguments.size() == 2 ? arguments[1] : 0;
    if (first >= std::max(1, type.scale) && first <= kMostDigits) return type;
  }
  if (arguments.size() > 1) return std::nullopt;
  if (type.base == kFloat) return Plain(first <= 24 ? kReal : kFloat);
  if (HasFraction(type.base) && first <= 7) return DataType{.base = type.base, .scale = first};
  const bool has_length = type.is_text() || type.is_binary();
  if (!has_length || first > LongestOf(type) || (first == 0 && type.is_padded()))
    return std::nullopt;
  type.length = first;
  return type;
}

}  // namespace

std::string_view DataType::name() const { return TraitsOf(base).name; }
int DataType::system_id() const { return TraitsOf(base).system_id; }

std::string DataType::Declared() const {
  if (base == kDecimal) return fmt::format("decimal({},{})", precision, scale);
  if (HasFraction(base)) return fmt::format("{}({})", name(), scale);
  if (!is_text() && !is_binary()) return std::string(name());
  return fmt::format("{}({})", name(), length == 0 ? "max" : std::to_string(length));
}

std::string DataType::Stored() const {
  if (Is(kSmallMoney, kDecimal)) return fmt::format("DECIMAL({},{})", precision, scale);
  return std::string(TraitsOf(base).stored);
}

DataType DataType::Varying() const {
  DataType varying = *this;
  if (is_padded()) varying.base = static_cast<Base>(std::to_underlying(base) + 1);
  return varying;
}

DataType DataType::Resized(int new_length) const {
  DataType resized = Varying();
  resized.length = new_length <= LongestOf(*this) ? new_length : 0;
  return resized;
}

DataType Plain(Base base) {
  return {.base = base, .precision = TraitsOf(base).precision, .scale = TraitsOf(base).scale};
}

DataType Decimal(int whole_digits, int scale, int least_scale) {
  scale = std::min(scale, std::max(least_scale, kMostDigits - whole_digits));
  return {.base = kDecimal,
          .precision = std::clamp(whole_digits + scale, 1, kMostDigits),
          .scale = scale};
}

std::optional<DataType> TypeNamed(std::string_view name, std::span<const int> arguments,
                                  int default_length) {
  static const std::map<std::string, DataType> kOtherNames = {
      {"dec", Plain(kDecimal)},  {"numeric", Plain(kDecimal)},
      {"integer", Plain(kInt)},  {"sysname", Plain(kNVarChar).Resized(128)},
      {"text", Plain(kVarChar)}, {"ntext", Plain(kNVarChar)},
      {"xml", Plain(kNVarChar)}, {"image", Plain(kVarBinary)}};
  const std::string lower = ToLower(name);
  const auto named = std::span(kTraits).subspan(1, kTraits.size() - 2);
  DataType type;
  if (const auto own = std::ranges::find(named, lower, &Traits::name); own != named.end()) {
    type = Plain(static_cast<Base>(own - named.begin() + 1));
    if (type.is_text() || type.is_binary()) type.length = default_length;
  } else if (const auto other = kOtherNames.find(lower); other != kOtherNames.end()) {
    type = other->second;
  } else {
    return std::nullopt;
  }
  return arguments.empty() ? type : WithArguments(type, arguments);
}

DataType Common(const DataType& a, const DataType& b) {
  if (a.base < b.base) return Common(b, a);
  if (a == b || b.base == kNull) return a;
  DataType common = a;
  if (a.is_text() || a.is_binary()) {
    const int length = a.length == 0 || b.length == 0 ? 0 : std::max(a.length, b.length);
    common = a.Resized(length);
    if (a.is_padded() && b.is_padded() && common.length > 0) common.base = a.base;
    common.casing = std::max(a.casing, b.casing);
  } else if (a.base == kDecimal && b.is_number()) {
    common =
        Decimal(std::max(a.precision - a.scale, b.precision - b.scale), std::max(a.scale, b.scale));
  } else if (HasFraction(a.base) && b.is_temporal()) {
    common.scale = std::max(a.scale, b.scale);
  }
  return common;
}

DataType TypeFor(const Type& type) {
  switch (type.kind) {
    case Kind::kSByte:
      return Plain(kSmallInt);
    case Kind::kUInt16:
    case Kind::kInt32:
      return Plain(kInt);
    case Kind::kUInt32:
      return Plain(kBigInt);
    case Kind::kUInt64:
      return Decimal(20, 0);
    case Kind::kDecimal:
      return Decimal(type.precision - type.scale, type.scale);
    case Kind::kTimeSpan:
      return Plain(kTime);
    default:
      // Of the types of one kind, the last is the widest.
      for (std::size_t i = kTraits.size() - 2; i > 0; --i) {
        if (kTraits.at(i).kind == type.kind) return Plain(static_cast<Base>(i));
      }
      return Plain(kNVarChar);
  }
}

SqlColumn ColumnOf(std::string name, const DataType& type) {
  SqlColumn column{.name = std::move(name),
                   .type = {.kind = TraitsOf(type.base).kind},
                   .declared = type.Declared(),
                   .length = static_cast<std::size_t>(type.length),
                   .is_padded = type.is_padded()};
  if (column.type.kind == Kind::kDecimal) {
    column.type.precision = type.precision;
    column.type.scale = type.scale;
  }
  if (type.is_unicode()) column.unit = SqlColumn::Unit::kUtf16;
  if (type.is_binary()) column.unit = SqlColumn::Unit::kBytes;
  if (type.casing == Casing::kExact) column.collation = "COLLATE Latin1_General_BIN2";
  if (type.base == kSmallDateTime) column.ticks_per_minute = 1;
  if (type.base == kDateTime) column.ticks_per_minute = 60 * 300;
  // DuckDB has microseconds.
  if (HasFraction(type.base)) column.ticks_per_minute = TicksPerMinute(std::min(type.scale, 6));
  return column;
}

}  // namespace haul::tsql
