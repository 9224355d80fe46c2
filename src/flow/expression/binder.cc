#include "flow/expression/binder.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "flow/expression/expression_binder.h"
#include "flow/expression/literal.h"
#include "flow/functions/cache.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

// expr() and libraries nest one tree in another, and reduce() binds its lambda twice.
constexpr int kMaxDepth = kMaxNesting + 50;
constexpr std::int64_t kMaxNodes = 500'000;

template <typename T>
Result<T> Placed(const Syntax& node, Result<T> result) {
  if (!result && result.error().where.empty()) result.error().where = node.place.Describe();
  return result;
}

/// The number that all of `digits` spells, or 0.
std::size_t NumberIn(std::string_view digits) {
  std::size_t number = 0;
  const char* end = digits.data() + digits.size();
  return std::from_chars(digits.data(), end, number).ptr == end ? number : 0;
}

}  // namespace

ExpressionBinder::ExpressionBinder(ExpressionScope& scope, std::string_view column)
    : scope_(&scope), rule_{.step = scope.StepName(), .column = std::string(column)} {}

Result<Term> ExpressionBinder::Bind(const Syntax& expression) {
  if (depth_ > kMaxDepth || ++nodes_ > kMaxNodes) {
    return expression.Fail("the expression is too large",
                           "Compute parts of it in an earlier step.");
  }
  ++depth_;
  Result<Term> term = BindNode(expression);
  --depth_;
  return Placed(expression, std::move(term));
}

Result<Term> ExpressionBinder::BindNode(const Syntax& node) {
  const auto apply = [&](std::string_view function) -> Result<Term> {
    return Apply(function, node, HAUL_TRY(BindAll(node.children)));
  };
  switch (node.kind) {
    case Syntax::Kind::kNull:
      return Term::Null();
    case Syntax::Kind::kBoolean:
      return Term::Boolean(node.text == "true");
    case Syntax::Kind::kNumber:
      return NumberLiteral(node.text);
    case Syntax::Kind::kString:
      return Term::Text(node.text);
    case Syntax::Kind::kColumn:
      return BindColumn(node);
    case Syntax::Kind::kParameter:
      return scope_->FindParameter(node);
    case Syntax::Kind::kMatched:
      return FromRow(node, scope_->FindMatched(node));
    case Syntax::Kind::kVariable:
      return BindVariable(node);
    case Syntax::Kind::kCall:
      return BindCall(node);
    case Syntax::Kind::kCacheCall:
      if (lambdas_.empty()) return BindCacheCall(node, *this);
      return node.Fail("haul cannot read a cache sink inside a lambda",
                       "Read it into a column in an earlier step.", Fault::kUnsupported);
    case Syntax::Kind::kInterpolation:
      return apply("concat");
    case Syntax::Kind::kArray:
      return apply("array");
    case Syntax::Kind::kMap:
      return apply("associate");
    case Syntax::Kind::kIndex:
      return apply("at");
    case Syntax::Kind::kStructure:
      return BindStructure(node);
    case Syntax::Kind::kField:
      return Bind(node.children[0]).and_then([&](const Term& t) { return FieldOf(t, node.text); });
    case Syntax::Kind::kTyped:
      return FlowType::Read(node.children[1]).and_then([&](const FlowType& type) -> Result<Term> {
        return To(HAUL_TRY(Bind(node.children[0])), type);
      });
    default:
      return node.Fail("an expression must stand here", "To compare two values, write ==.");
  }
}

Result<Terms> ExpressionBinder::BindAll(std::span<const Syntax> expressions) {
  Terms terms;
  for (const Syntax& expression : expressions) terms.push_back(HAUL_TRY(Bind(expression)));
  return terms;
}

Result<Term> ExpressionBinder::BindUncounted(const Syntax& expression) {
  ConversionRule rule = std::exchange(rule_, {});
  Result<Term> term = Bind(expression);
  rule_ = std::move(rule);
  return term;
}

Result<Term> ExpressionBinder::BindColumn(const Syntax& reference) {
  if (!library_arguments_) return FromRow(reference, scope_->FindColumn(reference));
  const std::string name = ToLower(reference.text);
  const std::size_t number = name.starts_with('i') ? NumberIn(name.substr(1)) : 0;
  if (number >= 1 && number <= library_arguments_->size()) return (*library_arguments_)[number - 1];
  return reference.Fail(fmt::format("the function has no argument {}", Quote(reference.text)),
                        "Its arguments are i1, i2 and so on.");
}

Result<Term> ExpressionBinder::FromRow(const Syntax& use, Result<Term> term) {
  if (!term || term->is_constant) return term;
  ++row_uses_;
  if (!scope_->IsAggregating() || is_in_aggregate_) return term;
  return use.Fail(fmt::format("{} differs from row to row of a group", Quote(use.text)),
                  "Put it inside an aggregate such as first(), or in groupBy.");
}

Result<Term> ExpressionBinder::BindLambda(const Syntax& body, Variables variables) {
  const std::int64_t earlier_uses = row_uses_;
  lambdas_.push_back(std::move(variables));
  Result<Term> term = Bind(body);
  lambdas_.pop_back();
  // Its own variables make the whole call no less constant.
  if (term && lambdas_.empty() && row_uses_ == earlier_uses) term->is_constant = true;
  return term;
}

std::string ExpressionBinder::VariableName(std::string_view stem) const {
  return fmt::format("{}_of_{}", stem, lambdas_.size() + 1);
}

Result<Term> ExpressionBinder::BindVariable(const Syntax& reference) const {
  // `#item_1` is the item of the outermost lambda.
  std::string_view name = reference.text;
  std::span<const Variables> lambdas = lambdas_;
  if (const std::size_t cut = name.rfind('_'); cut != std::string_view::npos) {
    if (const std::size_t level = NumberIn(name.substr(cut + 1));
        level >= 1 && level <= lambdas.size()) {
      lambdas = lambdas.subspan(level - 1, 1);
      name = name.substr(0, cut);
    }
  }
  std::vector<std::string> names;
  for (const NamedTerm& variable : lambdas | std::views::reverse | std::views::join) {
    if (EqualsIgnoringCase(variable.name, name)) return variable.term;
    names.push_back(variable.name);
  }
  return reference.Fail(fmt::format("there is no #{} here", reference.text),
                        names.empty() ? "It has a meaning only inside map, filter and their kin."
                                      : Suggest(name, names));
}

Result<Term> ExpressionBinder::BindStructure(const Syntax& structure) {
  std::vector<NamedTerm> fields;
  for (const Syntax& field : structure.children) {
    const bool is_named = field.kind == Syntax::Kind::kAssignment;
    const Syntax& name = is_named ? field.children[0] : field;
    if (name.kind != Syntax::Kind::kColumn && name.kind != Syntax::Kind::kString) {
      return field.Fail("a structure's field is written name = value", {}, Fault::kUnsupported);
    }
    if (std::ranges::any_of(fields,
                            [&](auto& f) { return EqualsIgnoringCase(f.name, name.text); })) {
      return field.Fail(fmt::format("the structure has two fields called {}", Quote(name.text)));
    }
    Term value = HAUL_TRY(Bind(is_named ? field.children[1] : field));
    fields.push_back({.name = name.text, .term = std::move(value)});
  }
  return MakeStructure(fields);
}

Result<Term> ExpressionBinder::BindLibraryCall(const Syntax& call,
                                               const LibraryFunction& function) {
  if (library_arguments_) return call.Fail("a library's function cannot call another");
  if (call.children.size() != function.arguments.size()) {
    return call.Fail(fmt::format("{} takes {}", function.name,
                                 Count(std::ssize(function.arguments), "argument")));
  }
  const std::string where = fmt::format("{}, function {}", call.place.Describe(), function.name);
  Terms arguments = HAUL_TRY(BindAll(call.children));
  for (auto [argument, declared] : std::views::zip(arguments, function.arguments)) {
    const FlowType type = HAUL_TRY(Within(where, FlowType::Read(declared)));
    argument = HAUL_TRY(To(argument, type));
  }
  const FlowType result = HAUL_TRY(Within(where, FlowType::Read(function.result)));
  return Let(environment(), std::move(arguments), [&](const Terms& given) {
    library_arguments_ = given;
    const Result<Term> body = Bind(function.body);
    library_arguments_.reset();
    return Within(where, body.and_then([&](const Term& term) { return To(term, result); }));
  });
}

Result<std::optional<Json>> ExpressionBinder::ValueOf(const Term& term) const {
  if (term.value || environment().engine() == nullptr) return term.value;
  const std::optional<std::string> text =
      HAUL_TRY(environment().Ask(fmt::format("SELECT CAST(to_json({}) AS VARCHAR)", term.sql)));
  return std::optional<Json>(std::in_place, HAUL_TRY(ParseJson(text.value_or("null"))));
}

Result<Term> ExpressionBinder::To(const Term& term, const FlowType& type) const {
  return Convert(term, type, environment(), rule_);
}

Result<Terms> ExpressionBinder::Unify(Terms terms, std::string_view what) const {
  FlowType common{.kind = kNull};
  for (const Term& term : terms) {
    std::optional<FlowType> wider = Widen(common, term.type);
    if (!wider) {
      return Mistake(fmt::format("{} must have one type, but are {} and {}", what, common.Name(),
                                 term.type.Name()),
                     "Convert one, with toString or its kin.");
    }
    common = *std::move(wider);
  }
  for (Term& term : terms)
    term = common.is(kUnknown) ? Term::Unknown() : HAUL_TRY(To(term, common));
  return terms;
}

Result<Term> Bind(const Syntax& expression, ExpressionScope& scope, std::string_view column) {
  Term term = HAUL_TRY(ExpressionBinder(scope, column).Bind(expression));
  // DuckDB forgets the type of what it folds to NULL. Otherwise the cast costs nothing.
  if (term.sql.contains('(')) term.sql = fmt::format("CAST({} AS {})", term.sql, term.type.Sql());
  return term;
}

Result<Term> BindCondition(const Syntax& expression, ExpressionScope& scope) {
  ExpressionBinder binder(scope, {});
  const Term term = HAUL_TRY(binder.Bind(expression));
  if (term.type.kind <= kBoolean) return binder.To(term, {.kind = kBoolean});
  return expression.Fail(fmt::format("a condition must be a boolean, not {}", term.type.Name()));
}

Result<std::optional<Json>> Evaluate(const Syntax& expression, ExpressionScope& scope) {
  ExpressionBinder binder(scope, {});
  const Term term = HAUL_TRY(binder.Bind(expression));
  if (binder.has_read_rows() && !term.is_constant) {
    return expression.Fail("this must be the same for every row", "Use literals and parameters.");
  }
  return Placed(expression, binder.ValueOf(term));
}

}  // namespace haul::flow
