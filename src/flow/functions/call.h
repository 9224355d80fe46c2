#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "flow/expression/expression_binder.h"
#include "flow/expression/kernel.h"

namespace haul::flow {

/// One call of a function, whose arguments have been fitted to its signature.
class FunctionCall {
 public:
  FunctionCall(std::string name, const Syntax& syntax, Terms arguments, ExpressionBinder& binder)
      : name_(std::move(name)),
        syntax_(&syntax),
        arguments_(std::move(arguments)),
        binder_(&binder) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Syntax& syntax() const { return *syntax_; }
  [[nodiscard]] ExpressionBinder& binder() const { return *binder_; }
  [[nodiscard]] ExpressionScope& scope() const { return binder_->scope(); }
  [[nodiscard]] Environment& environment() const { return binder_->environment(); }

  [[nodiscard]] Terms& arguments() { return arguments_; }
  [[nodiscard]] std::size_t size() const { return arguments_.size(); }
  const Term& operator[](std::size_t index) const { return arguments_.at(index); }

  /// Converts an argument in place.
  Result<> Make(std::size_t index, const FlowType& type);
  /// Brings all arguments to one type.
  Result<> Unify();

  /// The value of an argument that must be the same for all rows, and not NULL. Nothing if a
  /// rehearsal cannot know it.
  [[nodiscard]] Result<std::optional<Json>> Constant(std::size_t index) const;

  /// Binds the lambda at `index`, which then is that argument.
  Result<> BindLambda(std::size_t index, ExpressionBinder::Variables variables);

  /// `sql`, which is as constant as the arguments are.
  [[nodiscard]] Term Yield(FlowType type, std::string sql) const;
  /// `pattern` with the arguments for `{0}`, `{1}`...
  [[nodiscard]] Result<Term> Sql(const FlowType& type, std::string_view pattern) const;

  /// The call of a C++ function on the arguments.
  template <typename Row>
  [[nodiscard]] Result<Term> Native(Row function, const FlowType& decimal = {}) const {
    return CallKernel(environment(), {.name = name_, .decimal = decimal, .where = Where()},
                      arguments_, std::move(function));
  }

  /// For an error that only the data brings out: "step Tidy, line 3, column 14".
  [[nodiscard]] std::string Where() const;

  /// "add cannot take date and boolean"
  [[nodiscard]] std::unexpected<Error> WrongTypes() const;

 private:
  std::string name_;
  const Syntax* syntax_;
  Terms arguments_;
  ExpressionBinder* binder_;
};

}  // namespace haul::flow
