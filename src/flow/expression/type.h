#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "flow/script/syntax.h"

namespace haul::flow {

inline constexpr int kMaxDecimalDigits = 38;

/// A type of the data flow language.
struct FlowType {
  enum class Kind : std::uint8_t {
    kUnknown,  ///< Only in a rehearsal: the data will say. It fits everywhere.
    kNull,     ///< Of `null()` and of a column that `byName` does not find. It converts to all.
    kBoolean,
    kByte,  ///< Signed.
    kShort,
    kInteger,
    kLong,
    kDecimal,
    kFloat,
    kDouble,
    kString,
    kBinary,
    kDate,
    kTimestamp,  ///< Microseconds, in UTC.
    kArray,
    kMap,
    kStructure,
  };

  Kind kind = Kind::kString;
  int precision = 0;
  int scale = 0;
  std::vector<FlowType> parts;  ///< An array's item; a map's key and value; a structure's fields.
  std::vector<std::string> names;  ///< Of a structure's fields.

  static FlowType Decimal(int precision, int scale) {
    return {.kind = Kind::kDecimal, .precision = precision, .scale = scale};
  }
  static Result<FlowType> CheckedDecimal(std::int64_t precision, std::int64_t scale);
  static FlowType ArrayOf(FlowType item);
  static FlowType MapOf(FlowType key, FlowType value);
  static FlowType StructureOf(std::vector<std::string> names, std::vector<FlowType> fields);

  /// Of a type that is not nested, in any letter case.
  static std::optional<Kind> KindNamed(std::string_view name);

  /// What a script's type says. The script's `any` is kUnknown.
  static Result<FlowType> Read(const Syntax& type);

  bool operator==(const FlowType&) const = default;

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool is_integral() const { return kind >= Kind::kByte && kind <= Kind::kLong; }
  [[nodiscard]] bool is_floating() const { return is(Kind::kFloat) || is(Kind::kDouble); }
  [[nodiscard]] bool is_number() const { return kind >= Kind::kByte && kind <= Kind::kDouble; }
  [[nodiscard]] bool is_time() const { return is(Kind::kDate) || is(Kind::kTimestamp); }
  [[nodiscard]] bool is_nested() const { return kind >= Kind::kArray; }

  /// The place of a structure's field, in any letter case.
  [[nodiscard]] std::optional<std::size_t> FindField(std::string_view name) const;

  /// As a script spells it: "decimal(9,2)", "string[]".
  [[nodiscard]] std::string Name() const;

  /// As DuckDB spells it: "DECIMAL(9,2)", "VARCHAR[]". kNull and kUnknown are VARCHAR.
  [[nodiscard]] std::string Sql() const;
};

/// The type to which a union or `iif` brings both, if there is one. Text takes any plain type.
std::optional<FlowType> Widen(const FlowType& a, const FlowType& b);

/// The narrowest decimal that holds an integral or decimal type.
FlowType AsDecimal(const FlowType& type);

/// A user's name, and a user's text, in SQL.
std::string SqlName(std::string_view name);
std::string SqlText(std::string_view text);

}  // namespace haul::flow
