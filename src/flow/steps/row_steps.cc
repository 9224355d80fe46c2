// The steps that look at one row at a time.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "flow/expression/binder.h"
#include "flow/steps/outputs.h"
#include "flow/steps/transformations.h"

namespace haul::flow {

Result<> CompileDerive(Stage& stage) {
  StepScope scope(stage);
  scope.may_unfold = true;
  AddOutputs(HAUL_TRY(BindOutputs(stage.operands, scope)), stage);
  return {};
}

Result<> CompileFilter(Stage& stage) {
  StepScope scope(stage);
  const Syntax* condition = HAUL_TRY(stage.OnlyOperand());
  stage.rows().Filter(HAUL_TRY(BindCondition(*condition, scope)).sql);
  return {};
}

Result<> CompileSplit(Stage& stage) {
  const std::size_t count = stage.operands.size();
  const std::size_t branches = stage.step.branches.size();
  if (count == 0 || branches < count || branches > count + 1) {
    return stage.step.call.Fail(
        fmt::format("it has {} for {}", Count(std::ssize(stage.operands), "condition"),
                    Count(std::ssize(stage.step.branches), "stream")),
        "Name a stream for each condition, and perhaps one for the rest: ~> Name@(a, rest).");
  }
  const bool takes_every_match = HAUL_TRY(stage.Flag("disjoint"));
  StepScope scope(stage);
  std::vector<std::string> items;
  std::string earlier = "false";
  for (const Syntax* condition : stage.operands) {
    const Term test = HAUL_TRY(BindCondition(*condition, scope));
    const std::string holds = stage.shop.Add(items, fmt::format("coalesce({}, false)", test.sql));
    stage.branch_conditions.push_back(
        takes_every_match ? holds : fmt::format("{} AND NOT ({})", holds, earlier));
    earlier += " OR " + holds;
  }
  stage.branch_conditions.push_back(fmt::format("NOT ({})", earlier));
  stage.rows().Extend(items);
  return {};
}

Result<> CompileAlterRow(Stage& stage) {
  // In the order of RowMark.
  constexpr auto kPolicies =
      std::to_array<std::string_view>({"insertIf", "updateIf", "upsertIf", "deleteIf"});
  StepScope scope(stage);
  std::string cases;
  for (const Syntax* rule : stage.operands) {
    const auto* policy =
        std::ranges::find_if(kPolicies, [&](std::string_view name) { return rule->Calls(name); });
    if (policy == kPolicies.end()) {
      return rule->Fail("alterRow takes insertIf, updateIf, upsertIf and deleteIf");
    }
    HAUL_TRY(CheckArgumentCount(*rule, 1, 1));
    const Term condition = HAUL_TRY(BindCondition(rule->children.front(), scope));
    cases += fmt::format("WHEN {} THEN {} ", condition.sql, policy - kPolicies.begin());
  }
  if (cases.empty()) return stage.step.call.Fail("alterRow needs a condition");
  stage.rows().mark = stage.shop.Add(stage.rows(), fmt::format("CASE {}ELSE 0 END", cases));
  return {};
}

}  // namespace haul::flow
