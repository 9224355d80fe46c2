#include "flow/functions/call.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <utility>

namespace haul::flow {

Result<> FunctionCall::Make(std::size_t index, const FlowType& type) {
  arguments_[index] = HAUL_TRY(binder_->To(arguments_[index], type));
  return {};
}

Result<> FunctionCall::Unify() {
  arguments_ = HAUL_TRY(binder_->Unify(std::move(arguments_), "the values of " + name_));
  return {};
}

Result<std::optional<Json>> FunctionCall::Constant(std::size_t index) const {
  if (!arguments_[index].is_constant) {
    return Mistake(
        fmt::format("argument {} of {} must be the same for every row", index + 1, name_),
        "Use literals and parameters.");
  }
  std::optional<Json> value = HAUL_TRY(binder_->ValueOf(arguments_[index]));
  if (value && value->is_null()) {
    return Mistake(fmt::format("argument {} of {} is NULL", index + 1, name_));
  }
  return value;
}

Result<> FunctionCall::BindLambda(std::size_t index, ExpressionBinder::Variables variables) {
  arguments_[index] = HAUL_TRY(binder_->BindLambda(syntax_->children[index], std::move(variables)));
  return {};
}

Term FunctionCall::Yield(FlowType type, std::string sql) const {
  return {.sql = std::move(sql), .type = std::move(type), .is_constant = AreConstant(arguments_)};
}

Result<Term> FunctionCall::Sql(const FlowType& type, std::string_view pattern) const {
  return Fill(environment(), type, pattern, arguments_);
}

std::string FunctionCall::Where() const {
  return fmt::format("step {}, {}", scope().StepName(), syntax_->place.Describe());
}

std::unexpected<Error> FunctionCall::WrongTypes() const {
  const auto types =
      arguments_ | std::views::transform([](const Term& t) { return t.type.Name(); });
  return Mistake(fmt::format("{} cannot take {}", name_, fmt::join(types, " and ")));
}

}  // namespace haul::flow
