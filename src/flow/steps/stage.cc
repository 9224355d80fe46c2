#include "flow/steps/stage.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.h"
#include "flow/expression/binder.h"
#include "flow/steps/step_scope.h"

namespace haul::flow {
namespace {

/// Takes an array apart, so that one unknown element leaves the others known.
Result<Json> ValueOf(const Syntax& expression, ExpressionScope& scope) {
  if (expression.kind == Syntax::Kind::kString) return Json(expression.text);
  if (expression.kind == Syntax::Kind::kArray) {
    Json elements = Json::array();
    for (const Syntax& each : expression.children)
      elements.push_back(HAUL_TRY(ValueOf(each, scope)));
    return elements;
  }
  std::optional<Json> value = HAUL_TRY(Evaluate(expression, scope));
  if (value) return *std::move(value);
  const bool is_parameter = expression.kind == Syntax::Kind::kParameter;
  return Unknown(is_parameter ? fmt::format("{{${}}}", expression.text) : "{expression}");
}

}  // namespace

Result<Node> Stage::Constant(const Syntax& expression, std::string_view label) {
  StepScope scope(*this, {});
  std::string where = expression.place.Describe();
  if (!label.empty()) where += fmt::format(", {}", label);
  return Node(HAUL_TRY(ValueOf(expression, scope)), std::move(where));
}

Result<Node> Stage::Option(std::string_view name) {
  const Syntax* value = step.Option(name);
  if (value == nullptr) return Node(nullptr, std::string(name));
  return Constant(*value, name);
}

Result<bool> Stage::Flag(std::string_view name, bool fallback) {
  return HAUL_TRY(Option(name)).BooleanOr(fallback);
}

Result<const Syntax*> Stage::RequiredClause(std::string_view name) const {
  if (const Syntax* clause = step.Clause(name)) return clause;
  return step.call.Fail(fmt::format("{} needs {}(...)", step.call.text, name));
}

std::vector<const Syntax*> Stage::ArgumentsOf(std::string_view clause) const {
  std::vector<const Syntax*> arguments;
  for (const Syntax& call : step.call.children) {
    if (!call.Calls(clause)) continue;
    for (const Syntax& argument : call.children) arguments.push_back(&argument);
  }
  return arguments;
}

Result<std::vector<DeclaredColumn>> Stage::Declared(std::string_view clause) const {
  std::vector<DeclaredColumn> columns;
  for (const Syntax* each : ArgumentsOf(clause)) {
    if (each->kind != Syntax::Kind::kDeclaration || each->children.size() != 1) {
      return each->Fail(fmt::format("{}(...) lists columns, each \"name as type\"", clause));
    }
    FlowType type = HAUL_TRY(FlowType::Read(each->children.front()));
    columns.push_back({.name = each->text, .type = std::move(type), .format = each->qualifier});
  }
  return columns;
}

Result<const Syntax*> Stage::OnlyOperand() const {
  if (operands.size() == 1) return operands.front();
  return step.call.Fail(
      fmt::format("{} takes one condition, not {}", step.call.text, operands.size()));
}

void Stage::Warn(std::string message, std::string remedy) const {
  shop.host.Warn({.fault = Fault::kBadData,
                  .where = "step " + step.name,
                  .message = std::move(message),
                  .remedy = std::move(remedy)});
}

StreamColumn Stage::NewColumn(std::string name, std::string sql, FlowType type) const {
  return {.name = std::move(name),
          .sql = std::move(sql),
          .type = std::move(type),
          .origin = step.name,
          .alias = step.name};
}

Result<Term> Stage::Convert(const Term& term, const FlowType& type, const std::string& column,
                            const std::string& format) {
  if (term.type == type || type.is(FlowType::Kind::kUnknown)) return term;
  return Within("column " + column,
                flow::Convert(term, type, shop.environment,
                              {.step = step.name, .column = column, .format = format}));
}

Term TermOf(const StreamColumn& column) { return {.sql = column.sql, .type = column.type}; }

void SetColumn(Relation& rows, StreamColumn column) {
  const auto is_namesake = [&](const StreamColumn& each) {
    return EqualsIgnoringCase(each.name, column.name);
  };
  const auto first = std::ranges::find_if(rows.columns, is_namesake);
  if (first == rows.columns.end()) {
    rows.columns.push_back(std::move(column));
    return;
  }
  rows.columns.erase(std::remove_if(first + 1, rows.columns.end(), is_namesake),
                     rows.columns.end());
  column.streams = first->streams;
  column.is_drifted = column.is_drifted && first->is_drifted;
  *first = std::move(column);
}

Result<> CheckArgumentCount(const Syntax& call, std::size_t least, std::size_t most) {
  const std::size_t count = call.children.size();
  if (count >= least && count <= most) return {};
  const auto limit = static_cast<std::int64_t>(count < least ? least : most);
  return call.Fail(fmt::format("{} takes at {} {}, not {}", call.text,
                               count < least ? "least" : "most", Count(limit, "argument"), count));
}

}  // namespace haul::flow
