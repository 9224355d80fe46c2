#include "database/tsql/check.h"

#include <fmt/format.h>

#include <variant>

#include "database/tsql/changes.h"
#include "database/tsql/parser.h"

namespace haul {
namespace tsql {
namespace {

/// Translates every statement, whichever would run.
class Checker {
 public:
  Result<> operator()(const Statements& statements) {
    for (const Statement& statement : statements) {
      Result<> checked = std::visit(*this, statement.what);
      if (checked) continue;
      if (checked.error().where.empty())
        checked.error().where = fmt::format("line {}", statement.line);
      return checked;
    }
    return {};
  }

  Result<> operator()(const Query& query) {
    std::ignore = HAUL_TRY(Translator(nowhere_).Translate(query));
    return {};
  }

  Result<> operator()(const Modification& modification) {
    std::ignore = HAUL_TRY(TranslateChange(modification, nowhere_));
    return {};
  }

  Result<> operator()(const Creation& creation) {
    if (creation.query) HAUL_TRY((*this)(*creation.query));
    HAUL_TRY(CheckParts(creation.object));
    return (*this)(creation.body.statements);
  }

  Result<> operator()(const Alteration& alteration) { return CheckParts(alteration.added); }

  Result<> operator()(const Execution& execution) {
    for (const Argument& argument : execution.arguments) {
      if (argument.value.form != Expression::Form::kDefault)
        HAUL_TRY(CheckExpression(argument.value));
    }
    return {};
  }

  Result<> operator()(const Branch& branch) {
    std::ignore = HAUL_TRY(Translator(nowhere_).Condition(branch.condition));
    HAUL_TRY((*this)(branch.then));
    return (*this)(branch.otherwise);
  }

  Result<> operator()(const Loop& loop) {
    std::ignore = HAUL_TRY(Translator(nowhere_).Condition(loop.condition));
    return (*this)(loop.body);
  }

  Result<> operator()(const Attempt& attempt) {
    HAUL_TRY((*this)(attempt.body));
    return (*this)(attempt.handler);
  }

  Result<> operator()(const Command& command) {
    for (const Expression& value : command.values) HAUL_TRY(CheckExpression(value));
    return {};
  }

  /// The others hold only names.
  Result<> operator()(const auto& /*statement*/) { return {}; }

 private:
  Result<> CheckExpression(const Expression& expression) {
    const Scope any{.bindings = {{.is_open = true}}};
    if (expression.is_condition()) {
      std::ignore = HAUL_TRY(Translator(nowhere_).Condition(expression, any));
    } else {
      std::ignore = HAUL_TRY(Translator(nowhere_).Value(expression, any));
    }
    return {};
  }

  Result<> CheckParts(const Object& table) {
    std::vector<std::string> texts;
    for (const Attribute& column : table.columns) texts.push_back(column.formula);
    for (const Constraint& constraint : table.constraints) texts.push_back(constraint.expression);
    for (const std::string& text : texts) {
      if (!text.empty()) HAUL_TRY(CheckExpression(HAUL_TRY(ParseExpression(text))));
    }
    return {};
  }

  Surroundings nowhere_;
};

}  // namespace
}  // namespace tsql

Result<> CheckTsql(std::string_view text) {
  for (const tsql::Script& script : HAUL_TRY(tsql::ParseScripts(text))) {
    HAUL_TRY(tsql::Checker()(script.statements));
  }
  return {};
}

}  // namespace haul
