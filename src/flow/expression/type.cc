#include "flow/expression/type.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "database/tsql/duck_text.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

struct Spelling {
  std::string_view script;
  std::string_view sql;
};

// In the order of the kinds.
constexpr auto kSpellings = std::to_array<Spelling>({
    {.script = "any", .sql = "VARCHAR"},
    {.script = "null", .sql = "VARCHAR"},
    {.script = "boolean", .sql = "BOOLEAN"},
    {.script = "byte", .sql = "TINYINT"},
    {.script = "short", .sql = "SMALLINT"},
    {.script = "integer", .sql = "INTEGER"},
    {.script = "long", .sql = "BIGINT"},
    {.script = "decimal", .sql = "DECIMAL"},
    {.script = "float", .sql = "FLOAT"},
    {.script = "double", .sql = "DOUBLE"},
    {.script = "string", .sql = "VARCHAR"},
    {.script = "binary", .sql = "BLOB"},
    {.script = "date", .sql = "DATE"},
    {.script = "timestamp", .sql = "TIMESTAMP"},
});

Result<FlowType> ReadDecimal(const Syntax& type) {
  std::array<int, 2> sizes = {10, 0};
  for (auto [size, written] : std::views::zip(sizes, type.children)) {
    size = -1;
    std::from_chars(written.text.data(), written.text.data() + written.text.size(), size);
  }
  return FlowType::CheckedDecimal(sizes[0], sizes[1]).transform_error([&](const Error& error) {
    return error.Within(type.place.Describe());
  });
}

Result<FlowType> ReadNamed(const Syntax& type) {
  const std::optional<FlowType::Kind> kind = FlowType::KindNamed(type.text);
  if (kind == kDecimal) return ReadDecimal(type);
  if (kind) return FlowType{.kind = *kind};
  std::vector<std::string> names;
  for (const Spelling& spelling : kSpellings) names.emplace_back(spelling.script);
  return type.Fail(fmt::format("there is no type {}", Quote(type.text)), Suggest(type.text, names));
}

Result<FlowType> ReadStructure(const Syntax& type) {
  FlowType structure{.kind = kStructure};
  for (const Syntax& field : type.children) {
    if (structure.FindField(field.text)) {
      return field.Fail(fmt::format("the structure has two fields called {}", Quote(field.text)));
    }
    structure.parts.push_back(HAUL_TRY(FlowType::Read(field.children.front())));
    structure.names.push_back(field.text);
  }
  return structure;
}

FlowType WidenNumbers(const FlowType& a, const FlowType& b) {
  if (!a.is(kDecimal) && !b.is(kDecimal)) return a.kind > b.kind ? a : b;
  if (a.is_floating() || b.is_floating()) return {.kind = kDouble};
  const FlowType x = AsDecimal(a);
  const FlowType y = AsDecimal(b);
  const int whole = std::max(x.precision - x.scale, y.precision - y.scale);
  const int scale = std::min(std::max(x.scale, y.scale), kMaxDecimalDigits - whole);
  return FlowType::Decimal(whole + scale, scale);
}

std::optional<FlowType> WidenStructures(FlowType wide, const FlowType& other) {
  for (const auto& [name, type] : std::views::zip(other.names, other.parts)) {
    if (const std::optional<std::size_t> place = wide.FindField(name)) {
      std::optional<FlowType> field = Widen(wide.parts[*place], type);
      if (!field) return std::nullopt;
      wide.parts[*place] = *std::move(field);
    } else {
      wide.names.push_back(name);
      wide.parts.push_back(type);
    }
  }
  return wide;
}

std::optional<FlowType> WidenParts(FlowType wide, const FlowType& other) {
  for (auto [mine, theirs] : std::views::zip(wide.parts, other.parts)) {
    std::optional<FlowType> part = Widen(mine, theirs);
    if (!part) return std::nullopt;
    mine = *std::move(part);
  }
  return wide;
}

}  // namespace

Result<FlowType> FlowType::CheckedDecimal(std::int64_t precision, std::int64_t scale) {
  if (precision >= 1 && precision <= kMaxDecimalDigits && scale >= 0 && scale <= precision) {
    return Decimal(static_cast<int>(precision), static_cast<int>(scale));
  }
  return Fail({.fault = Fault::kBadDefinition,
               .message = "a decimal has a precision of 1 to 38, and a scale of 0 up to that"});
}

FlowType FlowType::ArrayOf(FlowType item) { return {.kind = kArray, .parts = {std::move(item)}}; }

FlowType FlowType::MapOf(FlowType key, FlowType value) {
  return {.kind = kMap, .parts = {std::move(key), std::move(value)}};
}

FlowType FlowType::StructureOf(std::vector<std::string> names, std::vector<FlowType> fields) {
  return {.kind = kStructure, .parts = std::move(fields), .names = std::move(names)};
}

std::optional<FlowType::Kind> FlowType::KindNamed(std::string_view name) {
  for (const auto& [index, spelling] : std::views::enumerate(kSpellings)) {
    if (EqualsIgnoringCase(name, spelling.script)) return static_cast<Kind>(index);
  }
  return std::nullopt;
}

Result<FlowType> FlowType::Read(const Syntax& type) {
  switch (type.kind) {
    case Syntax::Kind::kNamedType:
      return ReadNamed(type);
    case Syntax::Kind::kStructureType:
      return ReadStructure(type);
    case Syntax::Kind::kArrayType:
      return Read(type.children[0]).transform(ArrayOf);
    case Syntax::Kind::kMapType: {
      FlowType key = HAUL_TRY(Read(type.children[0]));
      FlowType value = HAUL_TRY(Read(type.children[1]));
      return MapOf(std::move(key), std::move(value));
    }
    default:
      return type.Fail("a type must stand here");
  }
}

std::optional<std::size_t> FlowType::FindField(std::string_view name) const {
  for (const auto& [index, field] : std::views::enumerate(names)) {
    if (EqualsIgnoringCase(field, name)) return static_cast<std::size_t>(index);
  }
  return std::nullopt;
}

std::string FlowType::Name() const {
  if (is(kDecimal)) return fmt::format("decimal({},{})", precision, scale);
  if (is(kArray)) return parts[0].Name() + "[]";
  if (is(kMap)) return fmt::format("[{},{}]", parts[0].Name(), parts[1].Name());
  if (!is(kStructure)) return std::string(kSpellings.at(std::to_underlying(kind)).script);
  std::vector<std::string> fields;
  for (const auto& [name, type] : std::views::zip(names, parts)) {
    fields.push_back(fmt::format("{} as {}", name, type.Name()));
  }
  return fmt::format("({})", fmt::join(fields, ", "));
}

std::string FlowType::Sql() const {
  if (is(kDecimal)) return fmt::format("DECIMAL({},{})", precision, scale);
  if (is(kArray)) return parts[0].Sql() + "[]";
  if (is(kMap)) return fmt::format("MAP({}, {})", parts[0].Sql(), parts[1].Sql());
  if (!is(kStructure)) return std::string(kSpellings.at(std::to_underlying(kind)).sql);
  std::vector<std::string> fields;
  for (const auto& [name, type] : std::views::zip(names, parts)) {
    fields.push_back(fmt::format("{} {}", SqlName(name), type.Sql()));
  }
  return fmt::format("STRUCT({})", fmt::join(fields, ", "));
}

std::optional<FlowType> Widen(const FlowType& a, const FlowType& b) {
  if (a == b || a.is(kUnknown) || b.is(kNull)) return a;
  if (b.is(kUnknown) || a.is(kNull)) return b;
  if (a.is_number() && b.is_number()) return WidenNumbers(a, b);
  if (a.is_time() && b.is_time()) return FlowType{.kind = kTimestamp};
  if (a.is_nested() || b.is_nested()) {
    if (a.kind != b.kind) return std::nullopt;
    return a.is(kStructure) ? WidenStructures(a, b) : WidenParts(a, b);
  }
  if (a.is(kString) || b.is(kString)) return FlowType{.kind = kString};
  return std::nullopt;
}

FlowType AsDecimal(const FlowType& type) {
  if (type.is(kByte)) return FlowType::Decimal(3, 0);
  if (type.is(kShort)) return FlowType::Decimal(5, 0);
  if (type.is(kInteger)) return FlowType::Decimal(10, 0);
  return type.is(kLong) ? FlowType::Decimal(20, 0) : type;
}

std::string SqlName(std::string_view name) {
  // SQL has no empty name, but the portal writes one for a structure without fields.
  std::string spelt(name.empty() ? " " : name);
  std::ranges::replace(spelt, '\0', ' ');
  return tsql::DuckName(spelt);
}

std::string SqlText(std::string_view text) { return tsql::DuckText(text); }

}  // namespace haul::flow
