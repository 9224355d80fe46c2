#include "flow/steps/step_scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "expr/value.h"
#include "flow/expression/binder.h"
#include "flow/steps/column_search.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

void Gather(const Syntax& tree, std::set<const Syntax*>& nodes) {
  nodes.insert(&tree);
  for (const Syntax& child : tree.children) Gather(child, nodes);
}

Term Truth(const std::string& sql) { return {.sql = "(" + sql + ")", .type = {.kind = kBoolean}}; }

}  // namespace

void StepScope::PreferSecondInput(const Syntax& expression) { Gather(expression, prefer_second_); }

void StepScope::PreferSecondInputOnTheRight(const Syntax& condition) {
  if (condition.Calls("and") || condition.Calls("or") || condition.Calls("not")) {
    for (const Syntax& part : condition.children) PreferSecondInputOnTheRight(part);
  } else if (condition.kind == Syntax::Kind::kCall && condition.children.size() == 2) {
    Gather(condition.children[0], prefer_first_);
    Gather(condition.children[1], prefer_second_);
  }
}

std::set<std::size_t> StepScope::TakeUsedInputs() { return std::exchange(used_inputs_, {}); }

std::vector<std::size_t> StepScope::InputsFor(const Syntax& node) const {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < inputs_.size(); ++i) places.push_back(i);
  if (prefer_second_.contains(&node)) std::ranges::reverse(places);
  return places;
}

Result<const StreamColumn*> StepScope::Resolve(const Syntax& reference) {
  const bool has_side = prefer_first_.contains(&reference) || prefer_second_.contains(&reference);
  const std::optional<std::size_t> side =
      has_side ? std::optional(InputsFor(reference).front()) : std::nullopt;
  const FoundColumn found = HAUL_TRY(SearchColumn(reference, inputs_, side));
  used_inputs_.insert(found.input);
  return found.column;
}

std::optional<Term> StepScope::FindTrait(const Syntax& reference) const {
  if (candidate == nullptr || !reference.qualifier.empty()) return std::nullopt;
  const std::string trait = ToLower(reference.text);
  const StreamColumn* column = candidate->column;
  const Term unknown = Term::Unknown({.kind = kString});
  if (trait == "name") return candidate->name;
  if (trait == "type") {
    return candidate->value.type.is(kUnknown) ? unknown : Term::Text(candidate->value.type.Name());
  }
  if (trait == "stream") return column == nullptr ? unknown : Term::Text(column->alias);
  if (trait == "origin") return column == nullptr ? unknown : Term::Text(column->origin);
  if (trait != "position") return std::nullopt;
  return candidate->position == 0 ? Term::Unknown({.kind = kInteger})
                                  : Term::Integer(candidate->position);
}

Result<Term> StepScope::FindColumn(const Syntax& reference) {
  const std::optional<Term> trait = FindTrait(reference);
  if (is_naming) {
    if (trait) return *trait;
    return reference.Fail(
        fmt::format("a pattern cannot use the column {} to match or name", Quote(reference.text)),
        "It can use name, type, position, stream and origin.");
  }
  if (inputs_.empty()) return ExpressionScope::FindColumn(reference);
  const Result<const StreamColumn*> column = Resolve(reference);
  if (!column) return trait ? Result<Term>(*trait) : Fail(column.error());
  return *column == nullptr ? Term::Unknown() : TermOf(**column);
}

// As in ADF, a parameter's expression stands in for its name, and so may use the step's columns.
Result<Term> StepScope::FindParameter(const Syntax& reference) {
  if (is_in_parameter_) return reference.Fail("a parameter's value cannot use a parameter");
  const Workshop& shop = stage_->shop;
  const auto is_it = [&](const std::string& name) {
    return EqualsIgnoringCase(name, reference.text);
  };
  const auto declaration = std::ranges::find_if(shop.script.parameters, is_it, &Syntax::text);
  if (declaration == shop.script.parameters.end()) {
    std::vector<std::string> names;
    for (const Syntax& each : shop.script.parameters) names.push_back(each.text);
    return reference.Fail(fmt::format("the data flow has no parameter {}", Quote(reference.text)),
                          Suggest(reference.text, names));
  }
  const std::string where = "parameter " + declaration->text;
  const auto argument = std::ranges::find_if(shop.arguments, is_it, &Argument::name);
  if (argument != shop.arguments.end()) {
    const std::optional<std::string>& text = argument->expression;
    if (!text) return Term::Unknown(HAUL_TRY(FlowType::Read(declaration->children.front())));
    if (!Trim(*text).empty()) {
      Result<Term> term = ParseExpression(*text).and_then(
          [&](const Syntax& value) { return BindParameter(*declaration, value); });
      if (!term && term.error().fault == Fault::kBadDefinition) {
        term.error().remedy = "Its value is an expression, so a text needs quotes: \"'eu'\".";
      }
      return Within(where, std::move(term));
    }
  }
  if (declaration->children.size() == 1) {
    return reference.Fail(fmt::format("the parameter {} has no value", Quote(declaration->text)),
                          "Give it one in the activity's dataflow.parameters.");
  }
  return Within(where, BindParameter(*declaration, declaration->children.back()));
}

Result<Term> StepScope::BindParameter(const Syntax& declaration, const Syntax& value) {
  const FlowType type = HAUL_TRY(FlowType::Read(declaration.children.front()));
  is_in_parameter_ = true;
  const Result<Term> term = Bind(value, *this);
  is_in_parameter_ = false;
  return stage_->Convert(HAUL_TRY(term), type, "$" + declaration.text);
}

Result<Term> StepScope::FindMatched(const Syntax& reference) {
  if (candidate == nullptr) return ExpressionScope::FindMatched(reference);
  if (reference.text == "0") return candidate->path;
  // Before there were groups, `$1` was how one wrote `$$`.
  if (reference.text == "$" || (reference.text == "1" && candidate->groups.size() < 2)) {
    return is_naming ? candidate->name : candidate->value;
  }
  if (!candidate->name.value) return candidate->name;
  const std::size_t group = ParseNumber<std::size_t>(reference.text).value_or(SIZE_MAX);
  if (group < candidate->groups.size()) return Term::Text(candidate->groups[group]);
  return reference.Fail(fmt::format("the pattern has no group {}", reference.text));
}

Result<CachedRows> StepScope::FindCache(const Syntax& call) {
  const auto found = stage_->shop.caches.find(call.qualifier);
  if (found != stage_->shop.caches.end()) return found->second;
  return call.Fail(fmt::format("there is no cache sink {}", Quote(call.qualifier)),
                   "Before # comes the name of a sink with store: 'cache'.");
}

Result<std::optional<std::vector<NamedTerm>>> StepScope::ListColumns(const Syntax& call,
                                                                     std::string_view stream) {
  if (inputs_.empty()) return ExpressionScope::ListColumns(call, stream);
  std::vector<NamedTerm> columns;
  for (const std::size_t input : InputsFor(call)) {
    used_inputs_.insert(input);
    if (inputs_[input].is_open) return std::nullopt;
    for (const StreamColumn& column : inputs_[input].columns) {
      if (!stream.empty() && !CameThrough(column, stream)) continue;
      columns.push_back({.name = column.name,
                         .term = TermOf(column),
                         .origin = column.origin,
                         .is_drifted = column.is_drifted});
    }
  }
  return columns;
}

Result<Term> StepScope::TestRow(const Syntax& call, RowTest test, int input) {
  if (input < 1 || std::cmp_greater(input, inputs_.size())) {
    return call.Fail(fmt::format("{} finds no input {} here", call.text, input));
  }
  const auto place = static_cast<std::size_t>(input - 1);
  used_inputs_.insert(place);
  const Relation& rows = inputs_[place];
  const auto is_marked = [&](RowMark mark) {
    return Truth(fmt::format("{} = {}", MarkOf(rows), std::to_underlying(mark)));
  };
  switch (test) {
    case RowTest::kInsert:
      return is_marked(RowMark::kInsert);
    case RowTest::kUpdate:
      return is_marked(RowMark::kUpdate);
    case RowTest::kUpsert:
      return is_marked(RowMark::kUpsert);
    case RowTest::kDelete:
      return is_marked(RowMark::kDelete);
    case RowTest::kMatch:
      return Truth(rows.match.empty() ? "false" : rows.match);
    case RowTest::kError:
      return Truth(fmt::format("cardinality({}) > 0", ErrorsOf(rows)));
    case RowTest::kIgnore:
      break;
  }
  return Truth("false");
}

Result<Term> StepScope::FailedAssertions(const Syntax& call) {
  if (inputs_.empty()) return ExpressionScope::FailedAssertions(call);
  used_inputs_.insert(0);
  return Term{.sql = ErrorsOf(inputs_.front()),
              .type = FlowType::MapOf({.kind = kString}, {.kind = kString})};
}

Result<Term> StepScope::Unfold(const Syntax& call, const Term& array) {
  if (!may_unfold || is_naming) return ExpressionScope::Unfold(call, array);
  return stage_->shop.Unroll(inputs_.front(), array, /*keeps_empty=*/true);
}

Result<std::string> StepScope::Ordinal(const Syntax& call) {
  if (inputs_.empty()) return ExpressionScope::Ordinal(call);
  used_inputs_.insert(0);
  return stage_->shop.Ordinal(inputs_.front());
}

std::string MarkOf(const Relation& rows) { return rows.mark.empty() ? "0" : rows.mark; }

std::string ErrorsOf(const Relation& rows) {
  return rows.errors.empty() ? "CAST(MAP {} AS MAP(VARCHAR, VARCHAR))" : rows.errors;
}

}  // namespace haul::flow
