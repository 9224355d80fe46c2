#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/embedded/interpreter.h"
#include "database/tsql/cast.h"
#include "database/tsql/errors.h"
#include "database/tsql/functions.h"

namespace haul::embedded {
namespace {

using tsql::Base;
using tsql::Expression;
using tsql::SelectItem;
using tsql::Term;

bool Reads(const Expression& value, std::span<const SelectItem> assignments) {
  const auto is_it = [&](const SelectItem& item) {
    return EqualsIgnoringCase(item.variable, value.text);
  };
  if (value.form == Expression::Form::kVariable) return std::ranges::any_of(assignments, is_it);
  return std::ranges::any_of(
      value.operands, [&](const Expression& operand) { return Reads(operand, assignments); });
}

std::string LiftedName(std::size_t index) { return fmt::format("@haul${}", index); }

/// Moves the parts of a value that come from the row to `lifted`, and leaves variables for them.
void Lift(Expression& value, std::span<const SelectItem> assignments,
          std::vector<SelectItem>& lifted) {
  using enum Expression::Form;
  if ((value.form == kColumn || value.form == kCall || value.form == kQuery) &&
      !Reads(value, assignments)) {
    Expression variable{.form = kVariable, .text = LiftedName(lifted.size())};
    lifted.push_back({.value = std::exchange(value, std::move(variable))});
    return;
  }
  const bool has_word = value.form == kCall && tsql::TakesDatePart(value.text);
  for (Expression& operand : value.operands | std::views::drop(has_word ? 1 : 0))
    Lift(operand, assignments, lifted);
}

tsql::DataType TypeOf(const Parameter& parameter) {
  if (parameter.kind != Kind::kDecimal) {
    const tsql::DataType type = tsql::TypeFor({.kind = parameter.kind});
    return type.is_text() && parameter.is_output
               ? type.Resized(static_cast<int>(std::min(parameter.size, 10'000UZ)))
               : type;
  }
  const std::string digits = parameter.value.value_or("0");
  const auto whole = static_cast<int>(std::min(digits.find('.'), digits.size()));
  const int scale = std::max(0, static_cast<int>(digits.size()) - whole - 1);
  return parameter.is_output ? tsql::Decimal(std::max(whole, 20), 18) : tsql::Decimal(whole, scale);
}

}  // namespace

Result<Term> Interpreter::Evaluate(const Expression& value, const tsql::DataType& type) {
  return Settle(HAUL_TRY(tsql::Translator(*HAUL_TRY(Look())).Value(value)), type);
}

/// Converts a term, and makes a literal of it.
Result<Term> Interpreter::Settle(const Term& term, const tsql::DataType& type) {
  const Term converted = HAUL_TRY(Cast(term, type));
  if (converted.constant) return Constant(converted.constant, type);
  return Constant(HAUL_TRY(session_.Texts("SELECT " + converted.sql))[0][0], type);
}

Result<Term*> Interpreter::Scalar(const std::string& name) {
  const auto found = frame_->variables.find(ToLower(name));
  if (found != frame_->variables.end() && found->second.table.empty()) return &found->second.value;
  return tsql::Mistake("the scalar variable {} is not declared", name);
}

Result<> Interpreter::SetVariable(const std::string& name, const Term& value) {
  Term* variable = HAUL_TRY(Scalar(name));
  *variable = HAUL_TRY(Settle(value, variable->type));
  return {};
}

/// `SELECT @a = x, @b = y ...` leaves the values of its last row, and the old ones if it has none.
Interpreter::Done Interpreter::Assign(const tsql::Query& query) {
  const tsql::Select& select = query.selects[0];
  if (query.selects.size() > 1 || std::ranges::contains(select.items, "", &SelectItem::variable)) {
    return tsql::Mistake("a SELECT that assigns to variables cannot give rows too");
  }
  if ((select.items.size() > 1 || !select.from.empty()) &&
      std::ranges::any_of(
          select.items, [&](const SelectItem& item) { return Reads(item.value, select.items); })) {
    return AssignRowByRow(query);
  }
  tsql::Rows rows = HAUL_TRY(Translate(query));
  std::vector<Term*> variables;
  for (auto&& [item, column] : std::views::zip(select.items, rows.columns)) {
    variables.push_back(HAUL_TRY(Scalar(item.variable)));
    column.term = HAUL_TRY(Cast(column.term, variables.back()->type));
  }
  here_.row_count = 0;
  TextRow last;
  HAUL_TRY(session_.EachText(fmt::format("SELECT {} FROM ({})", Project(rows.columns), rows.sql),
                             [&](TextRow row) {
                               last = std::move(row);
                               ++here_.row_count;
                             }));
  for (const auto [variable, text] : std::views::zip(variables, last))
    *variable = Constant(text, variable->type);
  return Flow::kNext;
}

/// As in `SELECT @list = @list + name FROM t`, where each row sees what those before have assigned.
Interpreter::Done Interpreter::AssignRowByRow(tsql::Query query) {
  std::vector<SelectItem> assignments = std::exchange(query.selects[0].items, {});
  std::vector<SelectItem>& lifted = query.selects[0].items;
  for (SelectItem& item : assignments) Lift(item.value, assignments, lifted);
  lifted.emplace_back();
  const tsql::Rows rows = HAUL_TRY(Translate(query));
  const std::vector<TextRow> texts = HAUL_TRY(session_.Texts(rows.sql));
  for (const TextRow& row : texts) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      frame_->variables[LiftedName(i)].value = Constant(row[i], rows.columns[i].term.type);
    }
    for (const SelectItem& item : assignments) {
      HAUL_TRY(SetVariable(item.variable, HAUL_TRY(tsql::Translator(here_).Value(item.value))));
    }
  }
  here_.row_count = std::ssize(texts);
  return Flow::kNext;
}

Result<> Interpreter::AddParameters(const Parameters& parameters, tsql::Variables& variables) {
  for (const Parameter& parameter : parameters) {
    Term given = Constant(parameter.value, tsql::Plain(Base::kNVarChar));
    if (parameter.kind == Kind::kBytes)
      given = Typed(fmt::format("from_base64({})", given.sql), tsql::Plain(Base::kVarBinary));
    variables[ToLower('@' + parameter.name)].value =
        HAUL_TRY(Within("parameter " + Quote(parameter.name), Settle(given, TypeOf(parameter))));
  }
  return {};
}

Result<Parameters> Interpreter::Outputs(const Parameters& parameters,
                                        const tsql::Variables& variables) {
  Parameters outputs;
  for (const Parameter& parameter : parameters | std::views::filter(&Parameter::is_output)) {
    Term value = variables.at(ToLower('@' + parameter.name)).value;
    if (parameter.kind == Kind::kBoolean) value = HAUL_TRY(Cast(value, tsql::Plain(Base::kInt)));
    ScriptResults spelt(session_);
    HAUL_TRY(spelt.Stream("SELECT " + value.sql));
    outputs.push_back(parameter);
    outputs.back().value = HAUL_TRY(ReadTexts(spelt))[0][0];
  }
  return outputs;
}

}  // namespace haul::embedded
