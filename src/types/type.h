#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace arrow {
class DataType;
}

namespace haul {

struct TreePath;

/// ADF's interim types, and three that only some formats bring: kInterval, kNested and kJson.
enum class Kind : std::uint8_t {
  kBoolean,
  kSByte,
  kByte,
  kInt16,
  kUInt16,
  kInt32,
  kUInt32,
  kInt64,
  kUInt64,
  kSingle,
  kDouble,
  kDecimal,
  kString,
  kBytes,
  kGuid,
  kDate,
  kTime,
  kDateTime,
  kDateTimeOffset,
  kTimeSpan,
  kInterval,
  kNested,
  kJson,  ///< Any JSON value, as compact text.
};

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

/// A DateTime, DateTimeOffset, Time or TimeSpan. One 64-bit count cannot hold both the years
/// 1 to 9999 and Parquet's nanoseconds.
struct Moment {
  std::int64_t seconds = 0;  ///< Since 1970 (in UTC, if there is an offset), or since midnight.
  std::int32_t nanos = 0;    ///< Never negative.
  std::int32_t offset_minutes = 0;

  bool operator==(const Moment&) const = default;
};

/// How values lie in a Column.
enum class Storage : std::uint8_t {
  kInt64,  ///< Booleans, integers (UInt64 as its bits), days, unscaled decimals of up to 18 digits.
  kInt128,  ///< Unscaled decimals of up to 38 digits.
  kDouble,  ///< Single and Double.
  kMoment,
  kText,    ///< std::string_view: strings, bytes, GUIDs (16 bytes), intervals (12), and the plain
            ///< digits of decimals that are wider, or have no declared precision.
  kNested,  ///< An Arrow array.
};

inline constexpr int kMaxPrecision = 76;

struct Type {
  Kind kind = Kind::kString;
  int precision = 0;  ///< Of a decimal; with 0, each value keeps its own digits.
  int scale = 0;
  std::shared_ptr<arrow::DataType> nested;

  bool operator==(const Type& other) const;

  [[nodiscard]] Storage storage() const;
  [[nodiscard]] std::size_t value_size() const;
  [[nodiscard]] bool is_integer() const { return kind >= Kind::kSByte && kind <= Kind::kUInt64; }
  [[nodiscard]] bool is_float() const { return kind == Kind::kSingle || kind == Kind::kDouble; }
  [[nodiscard]] bool is_number() const { return kind >= Kind::kSByte && kind <= Kind::kDecimal; }

  /// "Int32", "Decimal(15,2)".
  [[nodiscard]] std::string Name() const;
};

/// The kind that a mapping calls `name`, in any letter case.
std::optional<Kind> KindNamed(std::string_view name);
std::vector<std::string> KindNames();

/// The smallest and largest value of a kind of integer.
struct IntegerRange {
  Int128 lowest;
  Int128 highest;
};
IntegerRange RangeOf(Kind kind);

/// A type that holds every value of both, if there is one.
std::optional<Type> CommonType(const Type& a, const Type& b);

/// A format's own, finer description of a column, which a sink of the same format may keep.
class NativeType {
 public:
  virtual ~NativeType() = default;
  [[nodiscard]] virtual bool Equals(const NativeType& other) const = 0;
};

struct Field {
  std::string name;
  Type type;
  std::shared_ptr<const NativeType> native;
  std::shared_ptr<const TreePath> path;  ///< In a document, if it is not the member `name`.

  /// Its values each have a type of their own, as in JSON or a worksheet, and come as text.
  bool is_loose = false;
  std::optional<Type> holds;  ///< What fits all values of a loose column, if any were looked at.

  bool operator==(const Field& other) const;
  [[nodiscard]] bool HasSameNativeType(const Field& other) const;
};

using Schema = std::vector<Field>;

/// What ADF calls a column that has no name.
inline std::string PositionalName(std::size_t index) { return "Prop_" + std::to_string(index); }

inline constexpr std::size_t kMaxColumns = 20'000;

}  // namespace haul
