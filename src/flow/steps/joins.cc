// The steps that pair the rows of two streams.

#include <fmt/format.h>

#include <array>
#include <optional>
#include <set>
#include <utility>

#include "flow/expression/binder.h"
#include "flow/steps/sort_keys.h"
#include "flow/steps/transformations.h"

namespace haul::flow {
namespace {

/// Readies the second input, and the scope of the condition.
StepScope Meet(Stage& stage, const Syntax& condition) {
  stage.shop.Rename(stage.inputs[1]);
  StepScope scope(stage, stage.inputs);
  scope.PreferSecondInputOnTheRight(condition);
  return scope;
}

void JoinSql(Stage& stage, std::string_view kind, const std::string& condition) {
  Relation& left = stage.rows();
  const Relation& right = stage.inputs[1];
  left.depth = std::max(left.depth, right.depth);
  left.Select("*", fmt::format("AS l {} JOIN ({}) AS r ON {}", kind, right.sql, condition));
}

/// Joins, and keeps the columns of both. Marks are those of the left.
void Pair(Stage& stage, std::string_view kind, const std::string& condition) {
  Workshop& shop = stage.shop;
  Relation& left = stage.rows();
  Relation& right = stage.inputs[1];
  const std::string has_left = shop.Add(left, "true");
  const std::string has_right = shop.Add(right, "true");
  JoinSql(stage, kind, condition);

  std::vector<std::string> items;
  left.match = shop.Add(items, fmt::format("coalesce({} AND {}, false)", has_left, has_right));
  if (!left.mark.empty()) left.mark = shop.Add(items, fmt::format("coalesce({}, 0)", left.mark));
  if (!left.errors.empty()) {
    left.errors = shop.Add(items, fmt::format("coalesce({}, {})", left.errors, ErrorsOf({})));
  }
  left.Extend(items);
  left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
  left.is_open = left.is_open || right.is_open;
  left.has_unknown_names = left.has_unknown_names || right.has_unknown_names;
}

void PairAll(Stage& stage, std::string_view kind, const std::string& condition) {
  Pair(stage, kind, condition);
  const std::vector<OrderKey>& right = stage.inputs[1].order;
  std::vector<OrderKey>& order = stage.rows().order;
  order.insert(order.end(), right.begin(), right.end());
}

struct Equality {
  Term left;
  Term right;
  bool is_null_safe = false;
};

/// Whether the condition is only equalities between the two inputs, each of like types.
Result<bool> GatherEqualities(const Syntax& condition, StepScope& scope,
                              std::vector<Equality>& equalities) {
  if (condition.children.size() != 2) return false;
  if (condition.Calls("and")) {
    return HAUL_TRY(GatherEqualities(condition.children[0], scope, equalities)) &&
           HAUL_TRY(GatherEqualities(condition.children[1], scope, equalities));
  }
  const bool is_null_safe = condition.Calls("equalsNullSafe");
  if (!is_null_safe && !condition.Calls("equals")) return false;
  std::array<std::optional<Term>, 2> sides;
  for (const Syntax& operand : condition.children) {
    std::ignore = scope.TakeUsedInputs();
    Term term = HAUL_TRY(Bind(operand, scope));
    const std::set<std::size_t> used = scope.TakeUsedInputs();
    if (used.size() == 1) sides.at(*used.begin()) = std::move(term);
  }
  const auto& [left, right] = sides;
  if (!left || !right) return false;
  equalities.push_back({.left = *left, .right = *right, .is_null_safe = is_null_safe});
  return left->type == right->type || (left->type.is_integral() && right->type.is_integral());
}

void KeepFirst(Relation& rows, const std::vector<std::string>& group,
               const std::vector<OrderKey>& order) {
  const std::string partition = group.empty() ? "" : "PARTITION BY " + CommaList(group);
  const std::string sort = order.empty() ? "" : "ORDER BY " + OrderSql(order);
  rows.Select("*", fmt::format("QUALIFY row_number() OVER ({} {}) = 1", partition, sort));
}

/// The order in which a lookup prefers its matches.
Result<std::vector<OrderKey>> ReadPreference(Stage& stage) {
  Relation& right = stage.inputs[1];
  StepScope scope(stage, std::span(&right, 1));
  std::vector<OrderKey> keys = HAUL_TRY(AddSortKeys(scope, right));
  keys.insert(keys.end(), right.order.begin(), right.order.end());
  if (HAUL_TRY(HAUL_TRY(stage.Option("pickup")).Choice({"any", "first", "last"})) == 2) {
    for (OrderKey& key : keys) {
      key.is_descending = !key.is_descending;
      key.has_nulls_first = !key.has_nulls_first;
    }
  }
  return keys;
}

}  // namespace

Result<> CompileJoin(Stage& stage) {
  constexpr auto kKinds = std::to_array<std::string_view>(
      {"INNER", "INNER", "LEFT", "LEFT", "RIGHT", "RIGHT", "FULL", "FULL"});
  const Node type = HAUL_TRY(stage.Option("joinType"));
  const std::size_t kind = HAUL_TRY(type.Choice(
      {"inner", "cross", "left", "left_outer", "right", "right_outer", "outer", "full_outer"}));
  const Node match = HAUL_TRY(stage.Option("matchType"));
  if (HAUL_TRY(match.Choice({"exact", "fuzzy"})) == 1) {
    return match.Unsupported("haul has no fuzzy join");
  }
  const Syntax* condition = HAUL_TRY(stage.OnlyOperand());
  StepScope scope = Meet(stage, *condition);
  PairAll(stage, kKinds.at(kind), HAUL_TRY(BindCondition(*condition, scope)).sql);
  return {};
}

Result<> CompileExists(Stage& stage) {
  const Syntax* condition = HAUL_TRY(stage.OnlyOperand());
  StepScope scope = Meet(stage, *condition);
  const char* kind = HAUL_TRY(stage.Flag("negate")) ? "ANTI" : "SEMI";
  JoinSql(stage, kind, HAUL_TRY(BindCondition(*condition, scope)).sql);
  return {};
}

Result<> CompileLookup(Stage& stage) {
  const Syntax* condition = HAUL_TRY(stage.OnlyOperand());
  StepScope scope = Meet(stage, *condition);
  const std::string test = HAUL_TRY(BindCondition(*condition, scope)).sql;
  // Flows from before this option kept every match.
  if (HAUL_TRY(stage.Flag("multiple", true))) {
    PairAll(stage, "LEFT", test);
    return {};
  }
  const std::vector<OrderKey> preference = HAUL_TRY(ReadPreference(stage));
  std::vector<Equality> equalities;
  std::vector<std::string> group;
  if (!HAUL_TRY(GatherEqualities(*condition, scope, equalities))) {
    for (const OrderKey& key : stage.rows().order) group.push_back(key.sql);
    Pair(stage, "LEFT", test);
    KeepFirst(stage.rows(), group, preference);
    return {};
  }
  // One row for each key of the second input, which is the small one, leaves nothing to choose.
  std::vector<std::string> items;
  std::string on_keys = "true";
  for (const Equality& each : equalities) {
    group.push_back(stage.shop.Add(items, each.right.sql));
    on_keys += fmt::format(" AND ({} {} {})", each.left.sql,
                           each.is_null_safe ? "IS NOT DISTINCT FROM" : "=", group.back());
  }
  stage.inputs[1].Extend(items);
  KeepFirst(stage.inputs[1], group, preference);
  Pair(stage, "LEFT", on_keys);
  return {};
}

}  // namespace haul::flow
