#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "flow/expression/scope.h"
#include "flow/steps/stage.h"

namespace haul::flow {

/// A column, or a structure's field, that a pattern considers.
struct Candidate {
  Term name;   ///< Unknown, in a rehearsal, for the one that stands for all which may drift in.
  Term path;   ///< `$0`
  Term value;  ///< `$$`
  const StreamColumn* column = nullptr;  ///< Itself, or the one that holds it.
  bool is_field = false;
  int position = 0;
  std::vector<std::string> groups;  ///< Of patternMatch, from 0.
};

/// What names mean in a step's expressions. Binding may add hidden columns to the inputs, so take
/// their SQL afterwards.
class StepScope final : public ExpressionScope {
 public:
  StepScope(Stage& stage, std::span<Relation> inputs)
      : ExpressionScope(stage.shop.environment), stage_(&stage), inputs_(inputs) {}
  /// On the stage's first input.
  explicit StepScope(Stage& stage) : StepScope(stage, std::span(stage.inputs).first(1)) {}

  bool is_aggregating = false;
  bool may_unfold = false;
  std::optional<WindowClause> window;

  /// In a pattern. While `is_naming`, `$$` is the name, and the input's columns cannot be seen.
  const Candidate* candidate = nullptr;
  bool is_naming = false;

  /// A name that both inputs have means the second's in all of `expression`.
  void PreferSecondInput(const Syntax& expression);
  /// The same for the right side of each comparison, as the portal lays a join's condition out.
  void PreferSecondInputOnTheRight(const Syntax& condition);

  /// The inputs, from 0, whose rows have been used since the last call.
  std::set<std::size_t> TakeUsedInputs();

  /// Null for what only a run can find.
  Result<const StreamColumn*> Resolve(const Syntax& reference);

  [[nodiscard]] Stage& stage() const { return *stage_; }

  [[nodiscard]] std::string StepName() const override { return stage_->step.name; }
  Result<Term> FindColumn(const Syntax& reference) override;
  Result<Term> FindParameter(const Syntax& reference) override;
  Result<Term> FindMatched(const Syntax& reference) override;
  Result<CachedRows> FindCache(const Syntax& call) override;
  Result<std::optional<std::vector<NamedTerm>>> ListColumns(const Syntax& call,
                                                            std::string_view stream) override;
  Result<Term> TestRow(const Syntax& call, RowTest test, int input) override;
  Result<Term> FailedAssertions(const Syntax& call) override;
  Result<Term> Unfold(const Syntax& call, const Term& array) override;
  [[nodiscard]] bool IsAggregating() const override { return is_aggregating && !is_naming; }
  [[nodiscard]] std::optional<WindowClause> Window() const override { return window; }
  Result<std::string> Ordinal(const Syntax& call) override;

 private:
  [[nodiscard]] std::optional<Term> FindTrait(const Syntax& reference) const;
  /// The places of the inputs, the preferred one first.
  [[nodiscard]] std::vector<std::size_t> InputsFor(const Syntax& node) const;
  Result<Term> BindParameter(const Syntax& declaration, const Syntax& value);

  Stage* stage_;
  std::span<Relation> inputs_;
  std::set<const Syntax*> prefer_second_;
  std::set<const Syntax*> prefer_first_;
  std::set<std::size_t> used_inputs_;
  bool is_in_parameter_ = false;
};

/// The SQL of a relation's RowMark, and of its map of failed assertions.
std::string MarkOf(const Relation& rows);
std::string ErrorsOf(const Relation& rows);

}  // namespace haul::flow
