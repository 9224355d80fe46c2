#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/embedded/interpreter.h"
#include "database/tsql/errors.h"
#include "database/tsql/parser.h"

namespace haul::embedded {
namespace {

using tsql::Argument;
using tsql::Declaration;
using tsql::Expression;
using tsql::Mistake;

/// For each parameter its argument, or null.
Result<std::vector<const Argument*>> Match(std::span<const Declaration> parameters,
                                           std::span<const Argument> arguments) {
  std::vector<const Argument*> matched(parameters.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& name = arguments[i].name;
    const auto named = std::ranges::find_if(
        parameters, [&](const Declaration& each) { return EqualsIgnoringCase(each.name, name); });
    const std::size_t place =
        name.empty() ? i : static_cast<std::size_t>(named - parameters.begin());
    if (place >= parameters.size()) {
      return Mistake("the procedure has no parameter {}",
                     name.empty() ? std::to_string(i + 1) : name);
    }
    if (arguments[i].is_output && !parameters[place].is_output)
      return Mistake("the parameter {} is not an OUTPUT", parameters[place].name);
    if (arguments[i].value.form != Expression::Form::kDefault) matched[place] = &arguments[i];
  }
  return matched;
}

}  // namespace

Result<std::string> Interpreter::TextOf(const Expression& value) {
  return HAUL_TRY(Evaluate(value, tsql::Plain(tsql::Base::kNVarChar))).constant.value_or("");
}

Interpreter::Done Interpreter::Do(const tsql::Execution& execution, bool is_last) {
  SqlName name = execution.procedure;
  if (!execution.procedure_variable.empty()) {
    name = SqlName::Parse(HAUL_TRY(
        TextOf({.form = Expression::Form::kVariable, .text = execution.procedure_variable})));
  }
  tsql::Term status = Frame().status;
  const tsql::Object* procedure = HAUL_TRY(Look())->catalog->Find(name);
  if (procedure != nullptr && procedure->form == tsql::Object::Form::kProcedure) {
    const tsql::Creation creation = HAUL_TRY(tsql::ParseCreation(procedure->definition));
    status =
        HAUL_TRY(Invoke(creation.body, execution.arguments,
                        SqlName{.schema = procedure->schema, .name = procedure->name}, is_last));
  } else if (EqualsIgnoringCase(name.name, "sp_executesql") && !execution.arguments.empty()) {
    std::ignore = HAUL_TRY(RunText(execution.arguments, is_last));
  } else if (EqualsIgnoringCase(name.name, "sp_rename")) {
    std::ignore = HAUL_TRY(Rename(execution.arguments));
  } else if (!ToLower(name.name).ends_with("extendedproperty")) {  // Those only describe.
    return Fail(SqlError("42000", "there is no procedure " + Quote(name.Plain()),
                         "Create it in the database's first script, or stand a SQL file in for it "
                         "under \"procedures\" in the bindings."));
  }
  if (!execution.status_variable.empty()) HAUL_TRY(SetVariable(execution.status_variable, status));
  return Flow::kNext;
}

Result<tsql::Term> Interpreter::Invoke(const tsql::Script& script,
                                       std::span<const Argument> arguments,
                                       std::optional<SqlName> procedure, bool is_last) {
  constexpr int kDeepest = 32;
  if (frame_->depth == kDeepest) return Mistake("procedures nest more than {} deep", kDeepest);
  Frame callee{.procedure = std::move(procedure), .depth = frame_->depth + 1};
  const std::vector<const Argument*> matched = HAUL_TRY(Match(script.parameters, arguments));
  for (const auto [argument, parameter] : std::views::zip(matched, script.parameters)) {
    HAUL_TRY(Pass(argument, parameter, callee));
  }
  HAUL_TRY(RunIn(callee, script, is_last));
  for (const auto [argument, parameter] : std::views::zip(matched, script.parameters)) {
    if (argument == nullptr || !argument->is_output) continue;
    HAUL_TRY(SetVariable(argument->value.text, callee.variables[ToLower(parameter.name)].value));
  }
  return callee.status;
}

Result<> Interpreter::Pass(const Argument* argument, const Declaration& parameter, Frame& callee) {
  const std::string name = ToLower(parameter.name);
  if (!parameter.table_type.name.empty()) {
    if (argument == nullptr) return Declare(parameter, callee);
    const auto given = frame_->variables.find(ToLower(argument->value.text));
    if (given == frame_->variables.end() || given->second.table.empty())
      return Mistake("the parameter {} takes a table", parameter.name);
    callee.variables[name] = given->second;
  } else if (argument != nullptr) {
    callee.variables[name].value = HAUL_TRY(Evaluate(argument->value, parameter.type));
  } else if (parameter.default_value) {
    callee.variables[name].value = HAUL_TRY(Evaluate(*parameter.default_value, parameter.type));
  } else {
    return Mistake("the parameter {} was given no value", parameter.name);
  }
  return {};
}

Interpreter::Done Interpreter::RunText(std::span<const Argument> arguments, bool is_last) {
  std::vector<tsql::Script> scripts =
      HAUL_TRY(Within("dynamic SQL", tsql::ParseScripts(HAUL_TRY(TextOf(arguments[0].value)))));
  const std::string declarations = arguments.size() > 1 ? HAUL_TRY(TextOf(arguments[1].value)) : "";
  for (tsql::Script& script : scripts) {
    script.parameters = HAUL_TRY(tsql::ParseParameters(declarations));
    std::ignore = HAUL_TRY(Invoke(script, arguments.subspan(std::min(2UZ, arguments.size())),
                                  std::nullopt, is_last && &script == &scripts.back()));
  }
  return Flow::kNext;
}

Interpreter::Done Interpreter::Rename(std::span<const Argument> arguments) {
  const std::vector<Declaration> parameters = {
      {.name = "@objname"}, {.name = "@newname"}, {.name = "@objtype"}};
  std::vector<std::string> texts;
  for (const Argument* argument : HAUL_TRY(Match(parameters, arguments))) {
    texts.push_back(argument == nullptr ? "" : HAUL_TRY(TextOf(argument->value)));
  }
  if (texts[1].empty() || !(texts[2].empty() || EqualsIgnoringCase(texts[2], "object"))) {
    return tsql::Refusal("sp_rename, but for a table");
  }
  const SqlName table = SqlName::Parse(texts[0]);
  return Do(tsql::Alteration{.table = table,
                             .new_name = SqlName{.schema = table.schema, .name = texts[1]}},
            false);
}

}  // namespace haul::embedded
