#include "flow/ends/types.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "format/value_builder.h"
#include "types/arrow_types.h"

namespace haul::flow {
namespace {

using Flow = FlowType::Kind;

/// The first pair of a flow's kind says how that is stored.
constexpr auto kPlainKinds = std::to_array<std::pair<Kind, Flow>>({
    {Kind::kBoolean, Flow::kBoolean},
    {Kind::kSByte, Flow::kByte},
    {Kind::kInt16, Flow::kShort},
    {Kind::kByte, Flow::kShort},
    {Kind::kInt32, Flow::kInteger},
    {Kind::kUInt16, Flow::kInteger},
    {Kind::kInt64, Flow::kLong},
    {Kind::kUInt32, Flow::kLong},
    {Kind::kSingle, Flow::kFloat},
    {Kind::kDouble, Flow::kDouble},
    {Kind::kBytes, Flow::kBinary},
    {Kind::kDate, Flow::kDate},
    {Kind::kDateTime, Flow::kTimestamp},
    {Kind::kDateTimeOffset, Flow::kTimestamp},
});

/// As Spark takes a decimal that declares no precision.
constexpr int kOpenScale = 18;

FlowType NestedTypeOf(const Type& type) {
  std::vector<std::string> names;
  std::vector<FlowType> parts;
  for (const Field& part : PartsOf(type)) {
    names.push_back(part.name);
    parts.push_back(FlowTypeOf(part.type));
  }
  if (parts.empty()) return {};
  if (NestingOf(type) == Nesting::kList) return FlowType::ArrayOf(parts[0]);
  if (NestingOf(type) == Nesting::kMap) return FlowType::MapOf(parts[0], parts[1]);
  return FlowType::StructureOf(std::move(names), std::move(parts));
}

}  // namespace

FlowType FlowTypeOf(const Type& type) {
  if (type.kind == Kind::kNested) return NestedTypeOf(type);
  if (type.kind == Kind::kUInt64) return FlowType::Decimal(20, 0);
  if (type.kind == Kind::kDecimal && type.precision <= kMaxDecimalDigits) {
    return type.precision == 0 ? FlowType::Decimal(kMaxDecimalDigits, kOpenScale)
                               : FlowType::Decimal(type.precision, type.scale);
  }
  const auto* pair = std::ranges::find(kPlainKinds, type.kind, &std::pair<Kind, Flow>::first);
  return {.kind = pair == kPlainKinds.end() ? Flow::kString : pair->second};
}

Type StoredTypeOf(const FlowType& type) {
  if (type.is(Flow::kDecimal)) {
    return {.kind = Kind::kDecimal, .precision = type.precision, .scale = type.scale};
  }
  if (type.is(Flow::kArray)) return ListOf(StoredTypeOf(type.parts[0]));
  if (type.is(Flow::kMap)) return MapOf(StoredTypeOf(type.parts[0]), StoredTypeOf(type.parts[1]));
  if (type.is(Flow::kStructure)) {
    Schema members;
    for (const auto& [name, part] : std::views::zip(type.names, type.parts)) {
      members.push_back({.name = name, .type = StoredTypeOf(part)});
    }
    return StructOf(members);
  }
  const auto* pair = std::ranges::find(kPlainKinds, type.kind, &std::pair<Kind, Flow>::second);
  return {.kind = pair == kPlainKinds.end() ? Kind::kString : pair->first};
}

}  // namespace haul::flow
