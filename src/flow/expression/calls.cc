// The binder's part that finds a function and brings its arguments.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "flow/expression/expression_binder.h"
#include "flow/expression/signature.h"
#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using Role = FunctionEntry::Role;

/// Whether it stands for several columns, as `columns()` and `toString(columns())` do.
bool IsSeveral(const Syntax& expression) {
  if (expression.kind != Syntax::Kind::kCall) return false;
  const FunctionEntry* function = FindFunction(expression.text);
  if (function == nullptr) return false;
  if (function->role != Role::kConversion) return function->bind_several != nullptr;
  return !expression.children.empty() && IsSeveral(expression.children[0]);
}

std::unexpected<Error> NoSuchFunction(const Syntax& call,
                                      std::span<const LibraryFunction> library) {
  if (IsLacking(call.text)) {
    return call.Fail(fmt::format("haul lacks the function {}", call.text), {}, Fault::kUnsupported);
  }
  std::vector<std::string> names = FunctionNames();
  names.append_range(library | std::views::transform(&LibraryFunction::name));
  std::string hint = Suggest(call.text, names);
  if (!hint.starts_with("Did")) hint = "A function of your own needs its library in udfLibraries.";
  return call.Fail(fmt::format("there is no function {}", Quote(call.text)), std::move(hint));
}

ExpressionBinder::Variables UnknownVariables() {
  ExpressionBinder::Variables variables;
  for (const char* name : {"item", "item1", "item2", "index", "acc", "result", "key", "value"}) {
    variables.push_back({.name = name, .term = Term::Unknown()});
  }
  return variables;
}

}  // namespace

Result<Term> ExpressionBinder::BindCall(const Syntax& call) {
  const FunctionEntry* function = FindFunction(call.text);
  if (function == nullptr) {
    for (const LibraryFunction& own : environment().library()) {
      if (EqualsIgnoringCase(own.name, call.text)) return BindLibraryCall(call, own);
    }
    return NoSuchFunction(call, environment().library());
  }
  if (function->role == Role::kAggregate || function->role == Role::kWindow) {
    return BindGrouped(call, *function);
  }
  Terms terms =
      IsSeveral(call)
          ? HAUL_TRY(BindEach(call))
          : HAUL_TRY(Invoke(*function, call, HAUL_TRY(BindArguments(call, *function, 0))));
  if (terms.size() == 1) return std::move(terms[0]);
  return Apply("array", call, std::move(terms));
}

Result<Terms> ExpressionBinder::BindEach(const Syntax& expression) {
  if (!IsSeveral(expression)) return BindAll({&expression, 1});
  const FunctionEntry& function = *FindFunction(expression.text);
  if (function.role != Role::kConversion) {
    return Invoke(function, expression, HAUL_TRY(BindArguments(expression, function, 0)));
  }
  const Terms columns = HAUL_TRY(BindEach(expression.children[0]));
  Terms arguments = HAUL_TRY(BindArguments(expression, function, 1));
  arguments.emplace(arguments.begin());
  Terms converted;
  for (const Term& column : columns) {
    arguments[0] = column;
    converted.append_range(HAUL_TRY(Invoke(function, expression, arguments)));
  }
  return converted;
}

Result<Terms> ExpressionBinder::BindArguments(const Syntax& call, const FunctionEntry& function,
                                              std::size_t first) {
  const Signature signature(function.parameters);
  Terms arguments;
  for (std::size_t i = first; i < call.children.size(); ++i) {
    if (signature.IsLambda(i)) {
      arguments.push_back(Term::Null());
    } else if (signature.IsRepeated(i) && IsSeveral(call.children[i])) {
      arguments.append_range(HAUL_TRY(BindEach(call.children[i])));
    } else {
      arguments.push_back(HAUL_TRY(Bind(call.children[i])));
    }
  }
  return arguments;
}

Result<Term> ExpressionBinder::BindGrouped(const Syntax& call, const FunctionEntry& function) {
  const bool is_aggregate = function.role == Role::kAggregate;
  if (!scope_->Window() && !(is_aggregate && scope_->IsAggregating())) {
    return call.Fail(fmt::format("{} can be used only in {} step", function.name,
                                 is_aggregate ? "an aggregate, pivot or window" : "a window"));
  }
  if (is_in_aggregate_ || !lambdas_.empty() || library_arguments_) {
    return call.Fail(
        fmt::format("{} cannot be used inside an aggregate, a lambda or a library", function.name),
        "Compute it in an earlier step.");
  }
  is_in_aggregate_ = true;
  Result<Terms> terms = BindArguments(call, function, 0).and_then([&](Terms arguments) {
    return Invoke(function, call, std::move(arguments));
  });
  is_in_aggregate_ = false;
  Term term = HAUL_TRY(std::move(terms)).front();
  ++row_uses_;
  return Term{.sql = std::move(term.sql), .type = std::move(term.type)};
}

Result<Terms> ExpressionBinder::Invoke(const FunctionEntry& function, const Syntax& call,
                                       Terms arguments) {
  const Signature signature(function.parameters);
  std::optional<Terms> fitted = HAUL_TRY(signature.Fit(function.name, std::move(arguments), *this));
  if (!fitted) {
    for (std::size_t i = 0; i < call.children.size(); ++i) {
      if (!signature.IsLambda(i)) continue;
      std::ignore = HAUL_TRY(BindLambda(call.children[i], UnknownVariables()));
    }
    return Terms{Term::Unknown()};
  }
  FunctionCall invocation(function.name, call, *std::move(fitted), *this);
  if (function.bind_several != nullptr) return function.bind_several(invocation);
  return function.bind(invocation).transform([](Term term) { return Terms{std::move(term)}; });
}

Result<Term> ExpressionBinder::Apply(std::string_view function, const Syntax& place,
                                     Terms arguments) {
  return HAUL_TRY(Invoke(*FindFunction(function), place, std::move(arguments))).front();
}

}  // namespace haul::flow
