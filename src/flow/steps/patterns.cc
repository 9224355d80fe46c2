#include "flow/steps/patterns.h"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "expr/evaluate.h"
#include "flow/expression/binder.h"

namespace haul::flow {
namespace {

using enum Syntax::Kind;

struct Pattern {
  const Syntax* parent = nullptr;
  const Syntax* condition = nullptr;
  const Syntax* regex = nullptr;
  std::vector<const Syntax*> assignments;
};

Result<Pattern> ReadPattern(const Syntax& each) {
  Pattern pattern;
  for (const Syntax& part : each.children) {
    if (part.Calls("match") || part.Calls("patternMatch")) {
      HAUL_TRY(CheckArgumentCount(part, 1, 1));
      (part.Calls("match") ? pattern.condition : pattern.regex) = &part.children.front();
    } else if (part.kind == kAssignment) {
      pattern.assignments.push_back(&part);
    } else if (&part == &each.children.front() && (part.kind == kColumn || part.kind == kField)) {
      pattern.parent = &part;
    } else {
      return part.Fail(fmt::format("haul has no {} in a pattern", part.text),
                       "A pattern takes a parent, match, patternMatch and assignments.",
                       Fault::kUnsupported);
    }
  }
  if (pattern.condition == nullptr && pattern.regex == nullptr) {
    return each.Fail("each needs match(...) or patternMatch(...)");
  }
  return pattern;
}

/// Stands for what a rehearsal cannot see, so that the pattern's expressions are still checked.
Candidate Unseen() {
  const Term text = Term::Unknown({.kind = FlowType::Kind::kString});
  return {.name = text, .path = text, .value = Term::Unknown()};
}

std::vector<Candidate> ColumnsOf(const Relation& rows) {
  std::vector<Candidate> candidates;
  for (const StreamColumn& column : rows.columns) {
    const int position = rows.is_open ? 0 : static_cast<int>(candidates.size()) + 1;
    candidates.push_back({.name = Term::Text(column.name),
                          .path = Term::Text(column.name),
                          .value = TermOf(column),
                          .column = &column,
                          .position = position});
  }
  if (rows.is_open) candidates.push_back(Unseen());
  return candidates;
}

Result<std::vector<Candidate>> FieldsOf(const Syntax& parent, StepScope& scope) {
  std::string path = parent.text;
  const Syntax* root = &parent;
  while (root->kind == kField) {
    root = &root->children.front();
    path = fmt::format("{}.{}", root->text, path);
  }
  if (root->kind != kColumn) return root->Fail("a pattern's parent must be a path from a column");
  const StreamColumn* column = HAUL_TRY(scope.Resolve(*root));
  const bool was_aggregating = std::exchange(scope.is_aggregating, false);
  const Term whole = HAUL_TRY(Bind(parent, scope));
  scope.is_aggregating = was_aggregating;

  const FlowType* type = &whole.type;
  while (type->is(FlowType::Kind::kArray)) type = &type->parts.front();
  if (type->is(FlowType::Kind::kUnknown)) return std::vector{Unseen()};
  if (!type->is(FlowType::Kind::kStructure)) {
    return parent.Fail(fmt::format("a pattern's parent must be a structure, not {}", type->Name()));
  }
  std::vector<Candidate> candidates;
  for (const std::string& name : type->names) {
    Term field = HAUL_TRY(FieldOf(whole, name));
    candidates.push_back({.name = Term::Text(name),
                          .path = Term::Text(fmt::format("{}.{}", path, name)),
                          .value = std::move(field),
                          .column = column,
                          .is_field = true,
                          .position = static_cast<int>(candidates.size()) + 1});
  }
  return candidates;
}

using Groups = std::optional<std::vector<std::string>>;

Result<Groups> Search(const std::string& regex, const std::string& name) {
  // First as it is, so that an error is about what the user wrote.
  Groups groups = HAUL_TRY(MatchWhole(regex, name));
  if (groups) return groups;
  return MatchWhole(fmt::format("(?s:.*?)(?:{})(?s:.*)", regex), name);
}

/// Nothing if a rehearsal cannot tell.
Result<std::optional<bool>> Matches(const Pattern& pattern, Candidate& candidate,
                                    StepScope& scope) {
  bool is_known = true;
  if (pattern.regex != nullptr) {
    const std::optional<Json> regex = HAUL_TRY(Evaluate(*pattern.regex, scope));
    is_known = regex && candidate.name.value;
    if (regex && candidate.name.value) {
      Result<Groups> found = Search(ToText(*regex), ToText(*candidate.name.value));
      if (!found) return pattern.regex->Fail(found.error().message, found.error().remedy);
      Groups& groups = *found;
      if (!groups) return false;
      candidate.groups = *std::move(groups);
    }
  }
  if (pattern.condition != nullptr) {
    std::ignore = HAUL_TRY(BindCondition(*pattern.condition, scope));
    const std::optional<Json> truth = HAUL_TRY(Evaluate(*pattern.condition, scope));
    if (truth && *truth != true) return false;
    is_known = is_known && truth;
  }
  return is_known ? std::optional(true) : std::nullopt;
}

/// Nothing if a rehearsal cannot tell its name. Without an assignment, it is `$$ = $$`.
Result<std::optional<Output>> Assign(const Syntax* assignment, StepScope& scope) {
  const Candidate& candidate = *scope.candidate;
  std::optional<Json> name = candidate.name.value;
  Output output = {.term = candidate.value};
  bool is_itself = true;
  if (assignment != nullptr) {
    scope.is_naming = true;
    name = HAUL_TRY(Evaluate(assignment->children.front(), scope));
    if (name && name->is_null()) return assignment->Fail("this name is NULL");
    scope.is_naming = false;
    const Syntax& value = assignment->children.back();
    output.term = HAUL_TRY(Bind(value, scope, name ? ToText(*name) : ""));
    is_itself = value.kind == kMatched && value.text == "$";
  }
  if (!name) return std::nullopt;
  output.name = ToText(*name);
  output.is_drifted = candidate.column != nullptr && candidate.column->is_drifted;
  if (is_itself && !candidate.is_field) output.source = candidate.column;
  return output;
}

}  // namespace

Result<> ExpandPattern(const Syntax& each, StepScope& scope, Outputs& outputs) {
  Pattern pattern = HAUL_TRY(ReadPattern(each));
  if (pattern.assignments.empty()) {
    if (scope.is_aggregating) return each.Fail("here a pattern needs a name = aggregate");
    pattern.assignments.push_back(nullptr);
  }
  const Relation& rows = scope.stage().rows();
  std::vector<Candidate> candidates =
      pattern.parent != nullptr ? HAUL_TRY(FieldsOf(*pattern.parent, scope)) : ColumnsOf(rows);
  for (Candidate& candidate : candidates) {
    scope.candidate = &candidate;
    scope.is_naming = true;
    const std::optional<bool> matches = HAUL_TRY(Matches(pattern, candidate, scope));
    if (matches == false) continue;
    // An expression need not suit a column that may not match.
    if (!matches) candidate.value = Term::Unknown();
    const bool is_drifted =
        candidate.column == nullptr && pattern.parent == nullptr && !rows.has_unknown_names;
    for (const Syntax* assignment : pattern.assignments) {
      std::optional<Output> output = HAUL_TRY(Assign(assignment, scope));
      if (output && matches) {
        outputs.list.push_back(*std::move(output));
      } else {
        outputs.is_open = true;
        outputs.has_unknown_names = outputs.has_unknown_names || !is_drifted;
      }
    }
  }
  scope.candidate = nullptr;
  scope.is_naming = false;
  return {};
}

}  // namespace haul::flow
