// The steps that mark rows as errors.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "base/text.h"
#include "flow/expression/binder.h"
#include "flow/steps/outputs.h"
#include "flow/steps/transformations.h"

namespace haul::flow {
namespace {

struct Failure {
  std::string id;
  std::string test;  ///< SQL that is true for the rows which fail.
  std::string text;  ///< SQL.
};

void MarkErrors(Stage& stage, const std::vector<Failure>& failures) {
  if (failures.empty()) return;
  Relation& rows = stage.rows();
  std::vector<std::string> entries;
  for (const Failure& each : failures) {
    entries.push_back(fmt::format("CASE WHEN {} THEN {{'key': {}, 'value': {}}} END", each.test,
                                  SqlText(each.id), each.text));
  }
  rows.errors = stage.shop.Add(
      rows,
      fmt::format("map_concat({}, map_from_entries(list_filter([{}], lambda e: e IS NOT NULL)))",
                  ErrorsOf(rows), CommaList(entries)));
}

/// `expectX(subjects..., ignoreNulls, id, filter, text)`, where the last two may be missing.
struct Expectation {
  std::span<const Syntax> subjects;
  bool ignores_nulls = false;
  std::string id;
  const Syntax* filter = nullptr;
  const Syntax* text = nullptr;
};

Result<Expectation> ReadExpectation(Stage& stage, const Syntax& call) {
  const bool is_unique = call.Calls("expectUnique");
  if (!is_unique && !call.Calls("expectTrue") && !call.Calls("expectExists")) {
    return call.Fail("assert takes expectTrue, expectUnique and expectExists");
  }
  HAUL_TRY(CheckArgumentCount(call, 3, is_unique ? SIZE_MAX : 5));
  const std::span<const Syntax> arguments = call.children;
  std::size_t count = 1;
  while (is_unique && count + 2 < arguments.size() &&
         arguments[count].kind != Syntax::Kind::kBoolean) {
    ++count;
  }
  HAUL_TRY(CheckArgumentCount(call, count + 2, count + 4));
  const auto optional = [&](std::size_t i) {
    return i < arguments.size() && arguments[i].kind != Syntax::Kind::kNull ? &arguments[i]
                                                                            : nullptr;
  };
  Expectation expectation = {.subjects = arguments.first(count),
                             .filter = optional(count + 2),
                             .text = optional(count + 3)};
  expectation.ignores_nulls = HAUL_TRY(HAUL_TRY(stage.Constant(arguments[count])).BooleanOr(false));
  expectation.id = HAUL_TRY(HAUL_TRY(stage.Constant(arguments[count + 1])).RequiredText());
  return expectation;
}

// Each of these gives SQL that is true if a row passes, and NULL if a NULL is in the way.

Result<std::string> IsUnique(Stage& stage, const Expectation& expectation,
                             const std::string& applies) {
  StepScope scope(stage);
  std::vector<std::string> items;
  std::vector<std::string> keys = {applies};
  std::string is_judged = "true";
  for (const Syntax& subject : expectation.subjects) {
    keys.push_back(stage.shop.Add(items, HAUL_TRY(Bind(subject, scope)).sql));
    if (expectation.ignores_nulls) is_judged += fmt::format(" AND {} IS NOT NULL", keys.back());
  }
  stage.rows().Extend(items);
  return fmt::format("CASE WHEN {} THEN count(*) OVER (PARTITION BY {}) = 1 END", is_judged,
                     CommaList(keys));
}

/// Adds a test for each operand of the condition's comparisons that comes from the first input.
Result<> RequireValues(const Syntax& condition, StepScope& scope, std::string& is_judged) {
  for (const Syntax& operand : condition.children) {
    if (condition.Calls("and")) {
      HAUL_TRY(RequireValues(operand, scope, is_judged));
      continue;
    }
    std::ignore = scope.TakeUsedInputs();
    const Result<Term> term = Bind(operand, scope);
    if (term && scope.TakeUsedInputs() == std::set<std::size_t>{0}) {
      is_judged += fmt::format(" AND {} IS NOT NULL", term->sql);
    }
  }
  return {};
}

Result<std::string> Exists(Stage& stage, const Expectation& expectation) {
  const Syntax& condition = expectation.subjects.front();
  if (stage.inputs.size() < 2) return condition.Fail("expectExists needs a second stream");
  StepScope scope(stage, stage.inputs);
  scope.PreferSecondInputOnTheRight(condition);
  const Term test = HAUL_TRY(BindCondition(condition, scope));
  std::string is_judged = "true";
  if (expectation.ignores_nulls) HAUL_TRY(RequireValues(condition, scope, is_judged));
  return fmt::format("CASE WHEN {} THEN EXISTS (SELECT 1 FROM ({}) WHERE {}) END", is_judged,
                     stage.inputs[1].sql, test.sql);
}

Result<Failure> Expect(Stage& stage, const Syntax& call) {
  const Expectation expectation = HAUL_TRY(ReadExpectation(stage, call));
  Relation& rows = stage.rows();
  StepScope scope(stage);
  const Term filter = expectation.filter == nullptr
                          ? Term::Boolean(true)
                          : HAUL_TRY(BindCondition(*expectation.filter, scope));
  const std::string applies = stage.shop.Add(rows, filter.sql);
  std::string passes;
  if (call.Calls("expectUnique")) {
    passes = HAUL_TRY(IsUnique(stage, expectation, applies));
  } else if (call.Calls("expectExists")) {
    passes = HAUL_TRY(Exists(stage, expectation));
  } else {
    passes = HAUL_TRY(BindCondition(expectation.subjects.front(), scope)).sql;
  }
  Term text =
      expectation.text == nullptr ? Term::Text("") : HAUL_TRY(Bind(*expectation.text, scope));
  text = HAUL_TRY(stage.Convert(text, {.kind = FlowType::Kind::kString}, expectation.id));
  const std::string fails =
      fmt::format("{} AND NOT coalesce({}, {})", applies, passes, expectation.ignores_nulls);
  return Failure{.id = expectation.id, .test = stage.shop.Add(rows, fails), .text = text.sql};
}

/// Fails for the first row that has failed one of these assertions.
Result<> Abort(Stage& stage, const std::vector<Failure>& failures) {
  Relation& rows = stage.rows();
  const std::string table = HAUL_TRY(stage.shop.Spool(rows));
  const std::string order = rows.order.empty() ? "" : "ORDER BY " + rows.OrderSql();
  for (const Failure& failure : failures) {
    const std::vector<Host::TextRow> found = HAUL_TRY(stage.shop.host.Query(
        fmt::format("SELECT {0}[{1}] FROM {2} WHERE map_contains({0}, {1}) {3} LIMIT 1",
                    rows.errors, SqlText(failure.id), table, order)));
    if (found.empty()) continue;
    const std::string text = found.front().front().value_or("");
    return stage.step.call.Fail(fmt::format("a row fails the assertion {}{}", Quote(failure.id),
                                            text.empty() ? "" : ": " + Quote(text)),
                                "Without abort: true, such rows are only marked.", Fault::kBadData);
  }
  return {};
}

}  // namespace

Result<> CompileAssert(Stage& stage) {
  if (stage.inputs.size() == 2) {
    stage.shop.Rename(stage.inputs[1]);
    std::ignore = HAUL_TRY(stage.shop.Spool(stage.inputs[1]));
  }
  std::vector<Failure> failures;
  for (const Syntax* call : stage.operands) {
    Failure failure = HAUL_TRY(Expect(stage, *call));
    if (!stage.is_rehearsal() && std::ranges::contains(failures, failure.id, &Failure::id)) {
      return call->Fail(fmt::format("two assertions are called {}", Quote(failure.id)));
    }
    failures.push_back(std::move(failure));
  }
  MarkErrors(stage, failures);
  if (!HAUL_TRY(stage.Flag("abort")) || stage.is_rehearsal()) return {};
  return Abort(stage, failures);
}

Result<> CompileCast(Stage& stage) {
  std::ignore = HAUL_TRY(stage.RequiredClause("output"));
  const bool marks_errors = HAUL_TRY(stage.Flag("errors"));
  const std::vector<const Syntax*> declarations = stage.ArgumentsOf("output");
  StepScope scope(stage);
  Outputs outputs;
  std::vector<std::string> items;
  std::vector<Failure> failures;
  for (const DeclaredColumn& column : HAUL_TRY(stage.Declared("output"))) {
    const Syntax reference = {.kind = Syntax::Kind::kColumn,
                              .text = column.name,
                              .place = declarations[outputs.list.size()]->place};
    const Term before = HAUL_TRY(scope.FindColumn(reference));
    Term after = HAUL_TRY(stage.Convert(before, column.type, column.name, column.format));
    after.sql = stage.shop.Add(items, after.sql);
    if (!std::ranges::contains(failures, column.name, &Failure::id)) {
      failures.push_back(
          {.id = column.name,
           .test = fmt::format("{} IS NOT NULL AND {} IS NULL", before.sql, after.sql),
           .text = SqlText("it does not convert to " + column.type.Name())});
    }
    outputs.list.push_back({.name = column.name, .term = std::move(after)});
  }
  stage.rows().Extend(items);
  if (marks_errors) MarkErrors(stage, failures);
  AddOutputs(outputs, stage);
  return {};
}

}  // namespace haul::flow
