// Arrays and maps. Indexes count from 1.

#include <fmt/format.h>

#include <utility>

#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

Result<Term> Array(FunctionCall& call) {
  HAUL_TRY(call.Unify());
  return ListOf(call.arguments(), call.size() == 0 ? FlowType{.kind = kNull} : call[0].type);
}

Result<Term> Associate(FunctionCall& call) {
  if (call.size() % 2 != 0) return Mistake("a map needs a value for each key");
  std::array<Terms, 2> sides;
  for (std::size_t i = 0; i < call.size(); ++i) sides[i % 2].push_back(call[i]);
  const Term keys = HAUL_TRY(call.binder().Apply("array", call.syntax(), sides[0]));
  const Term values = HAUL_TRY(call.binder().Apply("array", call.syntax(), sides[1]));
  return call.binder().Apply("keyValues", call.syntax(), {keys, values});
}

Result<Term> KeyValues(FunctionCall& call) {
  const FlowType& key = call[0].type.parts[0];
  Term map = HAUL_TRY(call.Sql(FlowType::MapOf(key, call[1].type.parts[0]), "map({0}, {1})"));
  const std::optional<Json>& keys = call[0].value;
  const std::optional<Json>& values = call[1].value;
  if (!keys || !values || !keys->is_array() || keys->size() != values->size()) return map;
  Json known = Json::object();
  for (std::size_t i = 0; i < keys->size(); ++i) {
    if (!(*keys)[i].is_string()) return map;
    known[(*keys)[i].get<std::string>()] = (*values)[i];
  }
  if (known.size() != keys->size()) return Mistake("the map has one key twice");
  map.value.emplace(std::move(known));
  return map;
}

Result<Term> At(FunctionCall& call) {
  const FlowType type = call[0].type;
  if (type.is(kNull)) return Term::Null();
  if (type.is(kMap)) {
    HAUL_TRY(call.Make(1, type.parts[0].is(kNull) ? FlowType{.kind = kString} : type.parts[0]));
    return call.Sql(type.parts[1], "map_extract_value({0}, {1})");
  }
  if (const std::optional<Json>& name = call[1].value;
      type.is(kStructure) && name && name->is_string()) {
    return FieldOf(call[0], name->get<std::string>());
  }
  if (!type.is(kArray)) return Mistake(fmt::format("{} has no items to index", type.Name()));
  HAUL_TRY(call.Make(1, {.kind = kLong}));
  // DuckDB would count a negative index from the end.
  return call.Sql(type.parts[0], "list_extract({0}, greatest({1}, 0))");
}

Result<Term> Size(FunctionCall& call) {
  if (call[0].type.is(kMap))
    return call.Sql({.kind = kInteger}, "CAST(cardinality({0}) AS INTEGER)");
  if (call[0].type.is(kNull)) return Term::Null({.kind = kInteger});
  if (!call[0].type.is(kArray)) return call.WrongTypes();
  return call.Sql({.kind = kInteger}, "CAST(len({0}) AS INTEGER)");
}

/// A negative start counts from the end. Outside the array, it gives an empty one.
Result<Term> Slice(FunctionCall& call) {
  return call.Sql(
      call[0].type,
      "list_slice(list_slice({0}, CASE WHEN {1} = 0 OR {1} < -len({0}) THEN len({0}) + 1 "
      "ELSE {1} END, len({0})), 1, CASE WHEN {2} < 0 THEN 0 ELSE {2} END)");
}

/// Each item once, where it first stands. DuckDB's list_distinct keeps neither order nor NULL.
Result<Term> Distinct(FunctionCall& call) {
  return call.Sql(call[0].type,
                  "list_filter({0}, lambda member, place: list_position({0}, member) = place)");
}

/// The distinct items of what `pattern` makes of two arrays.
FunctionEntry::Binding OnSets(std::string_view pattern) {
  return [pattern](FunctionCall& call) -> Result<Term> {
    HAUL_TRY(call.Unify());
    const Term items = HAUL_TRY(call.Sql(
        call[0].type,
        fmt::format("(CASE WHEN {{0}} IS NOT NULL AND {{1}} IS NOT NULL THEN {} END)", pattern)));
    return call.binder().Apply("distinct", call.syntax(), {items});
  };
}

Result<Term> Flatten(FunctionCall& call) {
  bool is_deep = false;
  if (call.size() > 1 && call.arguments().back().type.is(kBoolean)) {
    is_deep = HAUL_TRY(call.Constant(call.size() - 1)).value_or(false).get<bool>();
    call.arguments().pop_back();
  }
  Term array = call.size() == 1 ? call[0] : HAUL_TRY(Array(call));
  if (!array.type.is(kArray)) return call.WrongTypes();
  for (bool goes_on = true; goes_on && array.type.parts[0].is(kArray); goes_on = is_deep) {
    array = HAUL_TRY(Fill(call.environment(), array.type.parts[0], "flatten({0})", {array}));
  }
  return array;
}

Result<Term> Unfold(FunctionCall& call) {
  if (!call[0].type.is(kArray)) return call[0];
  return call.binder().FromRow(call.syntax(), call.scope().Unfold(call.syntax(), call[0]));
}

}  // namespace

void AddArrays(FunctionTable& table) {
  table.Add("array", "any?...", Array);
  table.Add("associate", "any?...", Associate);
  table.Add("keyValues", "array, array", KeyValues);
  table.Add("at", "any, any", At);
  table.Add("size", "any", Size);
  table.Add("slice", "array, integer, integer = 2147483647", Slice);
  table.Add("flatten", "any...", Flatten);
  table.Add("unfold", "any", Unfold);
  table.Add("distinct", "array", Distinct);
  table.Add("union", "array, array", OnSets("{0} || {1}"));
  table.Add("intersect", "array, array",
            OnSets("list_filter({0}, lambda member: list_position({1}, member) IS NOT NULL)"));
  table.Add("except", "array, array",
            OnSets("list_filter({0}, lambda member: list_position({1}, member) IS NULL)"));
}

}  // namespace haul::flow
