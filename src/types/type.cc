#include "types/type.h"

#include <arrow/type.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "base/text.h"

namespace haul {
namespace {

// In the order of Kind. Mappings can name only these.
constexpr auto kNames = std::to_array<std::string_view>(
    {"Boolean", "SByte",  "Byte",   "Int16",    "UInt16",         "Int32",   "UInt32",
     "Int64",   "UInt64", "Single", "Double",   "Decimal",        "String",  "Byte[]",
     "Guid",    "Date",   "Time",   "DateTime", "DateTimeOffset", "TimeSpan"});

template <typename T>
constexpr IntegerRange kRange = {.lowest = std::numeric_limits<T>::min(),
                                 .highest = std::numeric_limits<T>::max()};

std::optional<Type> CommonDecimal(const Type& a, const Type& b) {
  const auto whole_digits = [](const Type& type) {
    return type.is_integer() ? 20 : type.precision - type.scale;
  };
  const int scale = std::max(a.scale, b.scale);
  const int precision = std::max(whole_digits(a), whole_digits(b)) + scale;
  if (precision > kMaxPrecision) return std::nullopt;
  return Type{.kind = Kind::kDecimal, .precision = precision, .scale = scale};
}

}  // namespace

bool Type::operator==(const Type& other) const {
  return kind == other.kind && precision == other.precision && scale == other.scale &&
         (kind != Kind::kNested || nested->Equals(*other.nested));
}

Storage Type::storage() const {
  switch (kind) {
    case Kind::kSingle:
    case Kind::kDouble:
      return Storage::kDouble;
    case Kind::kDecimal:
      if (precision == 0 || precision > 38) return Storage::kText;
      return precision > 18 ? Storage::kInt128 : Storage::kInt64;
    case Kind::kString:
    case Kind::kBytes:
    case Kind::kGuid:
    case Kind::kInterval:
    case Kind::kJson:
      return Storage::kText;
    case Kind::kTime:
    case Kind::kDateTime:
    case Kind::kDateTimeOffset:
    case Kind::kTimeSpan:
      return Storage::kMoment;
    case Kind::kNested:
      return Storage::kNested;
    default:
      return Storage::kInt64;
  }
}

std::size_t Type::value_size() const {
  static_assert(sizeof(Int128) == 16 && sizeof(Moment) == 16 && sizeof(std::string_view) == 16);
  const Storage layout = storage();
  if (layout == Storage::kNested) return 0;
  return layout == Storage::kInt64 || layout == Storage::kDouble ? 8 : 16;
}

std::string Type::Name() const {
  if (kind == Kind::kNested) return nested->ToString();
  if (kind == Kind::kInterval) return "Interval";
  if (kind == Kind::kJson) return "Json";
  if (precision > 0) return fmt::format("Decimal({},{})", precision, scale);
  return std::string(kNames.at(std::to_underlying(kind)));
}

std::optional<Kind> KindNamed(std::string_view name) {
  if (EqualsIgnoringCase(name, "ByteArray")) return Kind::kBytes;
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (EqualsIgnoringCase(name, kNames.at(i))) return static_cast<Kind>(i);
  }
  return std::nullopt;
}

std::vector<std::string> KindNames() { return {kNames.begin(), kNames.end()}; }

IntegerRange RangeOf(Kind kind) {
  switch (kind) {
    case Kind::kSByte:
      return kRange<std::int8_t>;
    case Kind::kByte:
      return kRange<std::uint8_t>;
    case Kind::kInt16:
      return kRange<std::int16_t>;
    case Kind::kUInt16:
      return kRange<std::uint16_t>;
    case Kind::kInt32:
      return kRange<std::int32_t>;
    case Kind::kUInt32:
      return kRange<std::uint32_t>;
    case Kind::kUInt64:
      return kRange<std::uint64_t>;
    default:
      return kRange<std::int64_t>;
  }
}

std::optional<Type> CommonType(const Type& a, const Type& b) {
  if (a == b) return a;
  if (a.is_float() && b.is_float()) return Type{.kind = Kind::kDouble};
  if (a.is_integer() && b.is_integer() && a.kind != Kind::kUInt64 && b.kind != Kind::kUInt64) {
    return Type{.kind = Kind::kInt64};
  }
  if (a.is_number() && b.is_number() && !a.is_float() && !b.is_float()) return CommonDecimal(a, b);
  if (std::min(a.kind, b.kind) == Kind::kDate && std::max(a.kind, b.kind) == Kind::kDateTime) {
    return Type{.kind = Kind::kDateTime};
  }
  return std::nullopt;
}

bool Field::operator==(const Field& other) const {
  return name == other.name && type == other.type && holds == other.holds &&
         HasSameNativeType(other);
}

bool Field::HasSameNativeType(const Field& other) const {
  return native && other.native ? native->Equals(*other.native) : native == other.native;
}

}  // namespace haul
