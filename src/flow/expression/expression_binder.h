#pragma once

// The binder as functions see it.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "flow/expression/binder.h"
#include "flow/expression/scope.h"
#include "flow/expression/sql.h"

namespace haul::flow {

struct FunctionEntry;

/// Binds one expression.
class ExpressionBinder {
 public:
  /// What `#item` and its kin stand for in one lambda.
  using Variables = std::vector<NamedTerm>;

  ExpressionBinder(ExpressionScope& scope, std::string_view column);

  [[nodiscard]] ExpressionScope& scope() const { return *scope_; }
  [[nodiscard]] Environment& environment() const { return scope_->environment(); }
  /// Where failed conversions are counted.
  [[nodiscard]] const ConversionRule& rule() const { return rule_; }
  [[nodiscard]] bool has_read_rows() const { return row_uses_ > 0; }

  Result<Term> Bind(const Syntax& expression);
  /// For SQL that repeats what is counted elsewhere.
  Result<Term> BindUncounted(const Syntax& expression);
  Result<Term> BindLambda(const Syntax& body, Variables variables);
  /// A name for a variable of a lambda that is about to be bound.
  [[nodiscard]] std::string VariableName(std::string_view stem) const;

  /// Every term that the scope gives for a row must pass through here.
  Result<Term> FromRow(const Syntax& use, Result<Term> term);

  /// Nothing if a rehearsal cannot know it.
  [[nodiscard]] Result<std::optional<Json>> ValueOf(const Term& term) const;

  [[nodiscard]] Result<Term> To(const Term& term, const FlowType& type) const;
  /// Brings all to one type. `what` starts the message if there is none.
  [[nodiscard]] Result<Terms> Unify(Terms terms, std::string_view what) const;

  /// Calls a function of the table, as an operator or another function does.
  Result<Term> Apply(std::string_view function, const Syntax& place, Terms arguments);

 private:
  Result<Term> BindNode(const Syntax& node);
  Result<Terms> BindAll(std::span<const Syntax> expressions);
  Result<Term> BindColumn(const Syntax& reference);
  [[nodiscard]] Result<Term> BindVariable(const Syntax& reference) const;
  Result<Term> BindStructure(const Syntax& structure);
  Result<Term> BindLibraryCall(const Syntax& call, const LibraryFunction& function);

  // In calls.cc.
  Result<Term> BindCall(const Syntax& call);
  Result<Terms> BindEach(const Syntax& expression);
  Result<Terms> BindArguments(const Syntax& call, const FunctionEntry& function, std::size_t first);
  Result<Term> BindGrouped(const Syntax& call, const FunctionEntry& function);
  Result<Terms> Invoke(const FunctionEntry& function, const Syntax& call, Terms arguments);

  ExpressionScope* scope_;
  ConversionRule rule_;
  std::vector<Variables> lambdas_;          ///< Outermost first.
  std::optional<Terms> library_arguments_;  ///< In the body of a library's function.
  bool is_in_aggregate_ = false;
  std::int64_t row_uses_ = 0;
  std::int64_t nodes_ = 0;
  int depth_ = 0;
};

}  // namespace haul::flow
