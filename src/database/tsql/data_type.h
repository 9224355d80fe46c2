#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "database/table.h"

namespace haul::tsql {

/// In SQL Server's order of precedence: where two meet, the earlier is converted.
enum class Base : std::uint8_t {
  kNull,  ///< Of the word NULL.
  kBinary,
  kVarBinary,
  kChar,
  kVarChar,
  kNChar,
  kNVarChar,
  kGuid,
  kBit,
  kTinyInt,
  kSmallInt,
  kInt,
  kBigInt,
  kSmallMoney,
  kMoney,
  kDecimal,
  kReal,
  kFloat,
  kTime,
  kDate,
  kSmallDateTime,
  kDateTime,
  kDateTime2,
  kDateTimeOffset,
  kUnknown,  ///< Of a column, where there is no database to ask.
};

/// How text compares. Where two meet, the later wins.
enum class Casing : std::uint8_t { kDefault, kExact, kIgnored };

inline constexpr int kMostDigits = 38;

struct DataType {
  bool operator==(const DataType&) const = default;

  [[nodiscard]] bool Is(Base first, Base last) const { return base >= first && base <= last; }
  [[nodiscard]] bool is_binary() const { return Is(Base::kBinary, Base::kVarBinary); }
  [[nodiscard]] bool is_text() const { return Is(Base::kChar, Base::kNVarChar); }
  [[nodiscard]] bool is_unicode() const { return Is(Base::kNChar, Base::kNVarChar); }
  [[nodiscard]] bool is_integer() const { return Is(Base::kTinyInt, Base::kBigInt); }
  [[nodiscard]] bool is_money() const { return Is(Base::kSmallMoney, Base::kMoney); }
  [[nodiscard]] bool is_float() const { return Is(Base::kReal, Base::kFloat); }
  [[nodiscard]] bool is_number() const { return Is(Base::kBit, Base::kFloat); }
  [[nodiscard]] bool is_temporal() const { return Is(Base::kTime, Base::kDateTimeOffset); }
  [[nodiscard]] bool is_unknown() const { return base == Base::kUnknown; }
  [[nodiscard]] bool is_padded() const {
    return base == Base::kBinary || base == Base::kChar || base == Base::kNChar;
  }

  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] int system_id() const;
  [[nodiscard]] std::string Declared() const;  ///< `nvarchar(50)`.
  [[nodiscard]] std::string Stored() const;    ///< DuckDB's type.

  /// The same without its padding.
  [[nodiscard]] DataType Varying() const;

  /// Text or binary of this length, or else `(max)`.
  [[nodiscard]] DataType Resized(int new_length) const;

  Base base = Base::kNull;
  int length = 0;     ///< Of text or binary. 0 is `max`.
  int precision = 0;  ///< Of a number, in decimal digits.
  int scale = 0;      ///< Digits after the point, or after the second.
  Casing casing = Casing::kDefault;
};

/// With its usual precision and scale, and the length `max`.
DataType Plain(Base base);

/// Gives up digits after the point to stay within 38, but keeps `least_scale` of them.
DataType Decimal(int whole_digits, int scale, int least_scale = 0);

/// `arguments` has 0 for `max`. Nothing if haul lacks the type, or if they do not suit it.
std::optional<DataType> TypeNamed(std::string_view name, std::span<const int> arguments,
                                  int default_length);

/// The type of a CASE or a UNION.
DataType Common(const DataType& a, const DataType& b);

/// One that holds the values of haul's type.
DataType TypeFor(const Type& type);

SqlColumn ColumnOf(std::string name, const DataType& type);

}  // namespace haul::tsql
