// The steps that set the order of rows, or depend on it.

#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>
#include <utility>

#include "flow/expression/binder.h"
#include "flow/steps/outputs.h"
#include "flow/steps/sort_keys.h"
#include "flow/steps/transformations.h"

namespace haul::flow {
namespace {

Result<std::vector<OrderKey>> AddRequiredSortKeys(Stage& stage) {
  StepScope scope(stage);
  std::vector<OrderKey> keys = HAUL_TRY(AddSortKeys(scope, stage.rows()));
  if (keys.empty()) {
    return stage.step.call.Fail(
        fmt::format("{} needs asc(...) or desc(...)", stage.step.call.text));
  }
  return keys;
}

/// Gives a BIGINT the name and type in `output(...)`.
Result<> AddNumber(Stage& stage, const std::string& sql) {
  const Syntax* clause = HAUL_TRY(stage.RequiredClause("output"));
  HAUL_TRY(CheckArgumentCount(*clause, 1, 1));
  const DeclaredColumn output = HAUL_TRY(stage.Declared("output")).front();
  const Term number = {.sql = stage.shop.Add(stage.rows(), sql),
                       .type = {.kind = FlowType::Kind::kLong}};
  Term term = HAUL_TRY(stage.Convert(number, output.type, output.name));
  AddOutputs({.list = {{.name = output.name, .term = std::move(term)}}}, stage);
  return {};
}

std::string Bound(std::int64_t offset) {
  return fmt::format("{} {}", std::abs(offset), offset < 0 ? "PRECEDING" : "FOLLOWING");
}

Result<std::string> ReadFrame(Stage& stage) {
  // Spark takes the ends of a long for "unbounded", and no other offset beyond 32 bits.
  const Node start_option = HAUL_TRY(stage.Option("startRowOffset"));
  const std::int64_t start = HAUL_TRY(start_option.IntegerOr(INT64_MIN, INT64_MIN, INT32_MAX));
  const std::int64_t end =
      HAUL_TRY(HAUL_TRY(stage.Option("endRowOffset")).IntegerOr(INT64_MAX, INT32_MIN));
  if (start > end) return start_option.Invalid("it must not be above endRowOffset");
  return fmt::format("ROWS BETWEEN {} AND {}",
                     start < INT32_MIN ? "UNBOUNDED PRECEDING" : Bound(start),
                     end > INT32_MAX ? "UNBOUNDED FOLLOWING" : Bound(end));
}

}  // namespace

Result<std::vector<OrderKey>> AddSortKeys(StepScope& scope, Relation& rows) {
  Stage& stage = scope.stage();
  const bool ignores_case = HAUL_TRY(stage.Flag("caseInsensitive"));
  std::vector<OrderKey> keys;
  std::vector<std::string> items;
  for (const Syntax& clause : stage.step.call.children) {
    const bool is_descending = clause.Calls("desc");
    if (!is_descending && !clause.Calls("asc")) continue;
    HAUL_TRY(CheckArgumentCount(clause, 1, 2));
    Term key = HAUL_TRY(Bind(clause.children.front(), scope));
    if (ignores_case && key.type.is(FlowType::Kind::kString)) {
      key.sql = fmt::format("lower({})", key.sql);
    }
    const Node nulls_first =
        clause.children.size() == 2 ? HAUL_TRY(stage.Constant(clause.children.back())) : Node();
    const bool has_nulls_first = HAUL_TRY(nulls_first.BooleanOr(!is_descending));
    keys.push_back({.sql = stage.shop.Add(items, key.sql),
                    .is_descending = is_descending,
                    .has_nulls_first = has_nulls_first});
  }
  rows.Extend(items);
  return keys;
}

// Only a sink or a later step sorts, and only if it can see the order.
Result<> CompileSort(Stage& stage) {
  stage.rows().OrderBy(HAUL_TRY(AddRequiredSortKeys(stage)));
  return {};
}

Result<> CompileWindow(Stage& stage) {
  StepScope scope(stage);
  std::vector<std::string> items;
  std::vector<std::string> partition;
  std::vector<OrderKey> order;
  for (const Syntax* key : stage.ArgumentsOf("over")) {
    const Syntax& value = key->kind == Syntax::Kind::kAssignment ? key->children.back() : *key;
    partition.push_back(stage.shop.Add(items, HAUL_TRY(Bind(value, scope)).sql));
    order.push_back({.sql = partition.back()});
  }
  stage.rows().Extend(items);
  const std::vector<OrderKey> keys = HAUL_TRY(AddSortKeys(scope, stage.rows()));
  std::string frame = HAUL_TRY(ReadFrame(stage));
  scope.window = {
      .partition = CommaList(partition), .order = OrderSql(keys), .frame = std::move(frame)};
  AddOutputs(HAUL_TRY(BindOutputs(stage.operands, scope)), stage);

  // Spark leaves the rows as the window sorted them, and flows rely on that.
  order.insert(order.end(), keys.begin(), keys.end());
  stage.rows().OrderBy(order);
  return {};
}

Result<> CompileRank(Stage& stage) {
  const std::vector<OrderKey> keys = HAUL_TRY(AddRequiredSortKeys(stage));
  const char* function = HAUL_TRY(stage.Flag("dense")) ? "dense_rank" : "rank";
  stage.rows().OrderBy(keys);
  return AddNumber(stage, fmt::format("{}() OVER (ORDER BY {})", function, OrderSql(keys)));
}

Result<> CompileKeyGenerate(Stage& stage) {
  const std::int64_t start = HAUL_TRY(HAUL_TRY(stage.Option("startAt")).IntegerOr(1, INT64_MIN));
  const std::int64_t step = HAUL_TRY(HAUL_TRY(stage.Option("stepValue")).IntegerOr(1, INT64_MIN));
  Relation& rows = stage.rows();
  // A source's ordinal has gaps.
  for (OrderKey& key : rows.order) key.is_ordinal = false;
  const std::string number = stage.shop.Ordinal(rows);
  return AddNumber(stage, fmt::format("({} - 1) * ({}) + ({})", number, step, start));
}

}  // namespace haul::flow
