// The functions that evaluate an expression for each item of an array or a map.

#include <fmt/format.h>

#include <utility>

#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;
using Variables = ExpressionBinder::Variables;

Term Variable(const FunctionCall& call, std::string_view stem, FlowType type) {
  return {.sql = call.binder().VariableName(stem), .type = std::move(type)};
}

/// `#item` and `#index`, for the items of the first argument.
struct ItemLoop {
  explicit ItemLoop(const FunctionCall& call) {
    const Term item = Variable(call, "item", call[0].type.parts[0]);
    const std::string index = call.binder().VariableName("index");
    head = fmt::format("{}, lambda {}, {}", call[0].sql, item.sql, index);
    variables = {
        {.name = "item", .term = item},
        {.name = "index",
         .term = {.sql = fmt::format("CAST({} AS INTEGER)", index), .type = {.kind = kInteger}}}};
  }

  std::string head;  // "array, lambda item, index"
  Variables variables;
};

Result<> BindPredicate(FunctionCall& call, std::size_t index, const Variables& variables) {
  HAUL_TRY(call.BindLambda(index, variables));
  if (call[index].type.kind <= kBoolean) return call.Make(index, {.kind = kBoolean});
  return Mistake(fmt::format("the condition of {} must be boolean, not {}", call.name(),
                             call[index].type.Name()));
}

Result<Term> Map(FunctionCall& call) {
  const ItemLoop loop(call);
  HAUL_TRY(call.BindLambda(1, loop.variables));
  return call.Yield(FlowType::ArrayOf(call[1].type),
                    fmt::format("list_transform({}: {})", loop.head, call[1].sql));
}

Result<Term> MapLoop(FunctionCall& call) {
  call.arguments()[0] = HAUL_TRY(Fill(call.environment(), FlowType::ArrayOf({.kind = kLong}),
                                      "generate_series(1, {0})", {call[0]}));
  return Map(call);
}

Result<Term> MapIf(FunctionCall& call) {
  const ItemLoop loop(call);
  HAUL_TRY(BindPredicate(call, 1, loop.variables));
  HAUL_TRY(call.BindLambda(2, loop.variables));
  return call.Yield(FlowType::ArrayOf(call[2].type),
                    fmt::format("flatten(list_transform({}: CASE WHEN {} THEN list_value({}) END))",
                                loop.head, call[1].sql, call[2].sql));
}

Result<Term> Filter(FunctionCall& call) {
  const ItemLoop loop(call);
  HAUL_TRY(BindPredicate(call, 1, loop.variables));
  return call.Yield(call[0].type, fmt::format("list_filter({}: {})", loop.head, call[1].sql));
}

Result<Term> Find(FunctionCall& call) {
  const Term found = HAUL_TRY(Filter(call));
  return call.Yield(found.type.parts[0], fmt::format("list_extract({}, 1)", found.sql));
}

Result<Term> Contains(FunctionCall& call) {
  const Term found = HAUL_TRY(Filter(call));
  return call.Yield({.kind = kBoolean}, fmt::format("(len({}) > 0)", found.sql));
}

/// DuckDB's accumulator has the type of the items, so here both are a structure of the two.
Result<Term> Reduce(FunctionCall& call) {
  const std::string last = call.binder().VariableName("last");
  const std::string next = call.binder().VariableName("next");
  const FlowType item = call[0].type.parts[0];
  const auto bind_step = [&] {
    return call.BindLambda(
        2, {{.name = "acc", .term = {.sql = last + "['acc']", .type = call[1].type}},
            {.name = "item", .term = {.sql = next + "['item']", .type = item}}});
  };
  HAUL_TRY(bind_step());
  if (const std::optional<FlowType> wider = Widen(call[1].type, call[2].type);
      wider && *wider != call[1].type) {
    HAUL_TRY(call.Make(1, *wider));
    HAUL_TRY(bind_step());
  }
  const FlowType type = call[1].type;
  HAUL_TRY(call.Make(2, type));
  const std::string total = fmt::format(
      "list_reduce(list_transform({0}, lambda member: struct_pack(acc := {3}, item := member)), "
      "lambda {5}, {6}: struct_pack(acc := {2}, item := {6}['item']), "
      "struct_pack(acc := {1}, item := {4}))['acc']",
      call[0].sql, call[1].sql, call[2].sql, Term::Null(type).sql, Term::Null(item).sql, last,
      next);
  const Term result = Variable(call, "result", type);
  HAUL_TRY(call.BindLambda(3, {{.name = "result", .term = result}}));
  return call.Yield(call[3].type, fmt::format("list_transform(list_value({}), lambda {}: {})[1]",
                                              total, result.sql, call[3].sql));
}

bool IsPlainComparison(const Syntax& order) {
  const auto is = [](const Syntax& node, std::string_view name) {
    return node.kind == Syntax::Kind::kVariable && node.text == name;
  };
  return order.Calls("compare") && order.children.size() == 2 && is(order.children[0], "item1") &&
         is(order.children[1], "item2");
}

/// SQL sorts only by keys. An item's key is the number of items that the lambda puts before it.
Result<Term> Sort(FunctionCall& call) {
  const FlowType type = call[0].type;
  if (IsPlainComparison(call.syntax().children[1])) return call.Sql(type, "list_sort({0})");
  const Term a = Variable(call, "left", type.parts[0]);
  const Term b = Variable(call, "right", type.parts[0]);
  HAUL_TRY(call.BindLambda(1, {{.name = "item1", .term = a}, {.name = "item2", .term = b}}));
  HAUL_TRY(call.Make(1, {.kind = kLong}));
  const Term sorted = HAUL_TRY(Let(call.environment(), {call[0]}, [&](const Terms& given) {
    return call.Yield(
        type,
        fmt::format("list_transform(list_sort(list_transform({0}, lambda {2}, place: struct_pack("
                    "earlier := len(list_filter({0}, lambda {1}: {3} < 0)), place := place, "
                    "item := {2}))), lambda member: member['item'])",
                    given[0].sql, a.sql, b.sql, call[1].sql));
  }));
  return call.Yield(type, sorted.sql);
}

/// Binds a lambda of `#key` and `#value`, and gives the name of the entry that holds those.
Result<std::string> BindEntry(FunctionCall& call) {
  const Term entry =
      Variable(call, "entry", FlowType::StructureOf({"key", "value"}, call[0].type.parts));
  HAUL_TRY(call.BindLambda(1, {{.name = "key", .term = FieldAt(entry, 0)},
                               {.name = "value", .term = FieldAt(entry, 1)}}));
  return entry.sql;
}

Result<Term> MapAssociation(FunctionCall& call) {
  const std::string entry = HAUL_TRY(BindEntry(call));
  return call.Yield(FlowType::ArrayOf(call[1].type),
                    fmt::format("list_transform(map_entries({}), lambda {}: {})", call[0].sql,
                                entry, call[1].sql));
}

Result<Term> Reassociate(FunctionCall& call) {
  const std::string entry = HAUL_TRY(BindEntry(call));
  return call.Yield(FlowType::MapOf(call[0].type.parts[0], call[1].type),
                    fmt::format("map_from_entries(list_transform(map_entries({0}), lambda {1}: "
                                "struct_pack(key := {1}['key'], value := {2})))",
                                call[0].sql, entry, call[1].sql));
}

}  // namespace

void AddLambdas(FunctionTable& table) {
  table.Add("map", "array, lambda", Map);
  table.Add("mapIndex", "array, lambda", Map);
  table.Add("mapIf", "array, lambda, lambda", MapIf);
  table.Add("mapLoop", "integer, lambda", MapLoop);
  table.Add("filter", "array, lambda", Filter);
  table.Add("find", "array, lambda", Find);
  table.Add("contains", "array, lambda", Contains);
  table.Add("reduce", "array, any, lambda, lambda", Reduce);
  table.Add("sort", "array, lambda", Sort);
  table.Add("mapAssociation", "map, lambda", MapAssociation);
  table.Add("reassociate", "map, lambda", Reassociate);
}

}  // namespace haul::flow
