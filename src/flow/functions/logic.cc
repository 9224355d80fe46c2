// Comparisons, and the choice between values.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "flow/functions/logic.h"
#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

/// The truth of a term, if that is known and not NULL.
std::optional<bool> TruthOf(const Term& term) {
  if (!term.value || !term.value->is_boolean()) return std::nullopt;
  return term.value->get<bool>();
}

Result<> MakeComparable(FunctionCall& call) {
  const FlowType type = HAUL_TRY(ComparedAs(call[0].type, call[1].type));
  HAUL_TRY(call.Make(0, type));
  return call.Make(1, type);
}

Result<Term> Compare(FunctionCall& call, std::string_view sign) {
  HAUL_TRY(MakeComparable(call));
  // Patterns ask this of every column, and rehearsals too, so it must take no query.
  const auto is_plain = [](const Term& term) {
    return term.value &&
           (term.value->is_string() || term.value->is_boolean() || term.value->is_number_integer());
  };
  if (is_plain(call[0]) && is_plain(call[1]) && sign.size() <= 2) {
    const bool is_less = call[0].value < call[1].value;
    const char relation = call[0].value == call[1].value ? '=' : '>';
    return Term::Boolean(sign.contains(is_less ? '<' : relation));
  }
  return call.Yield({.kind = kBoolean}, fmt::format("({} {} {})", call[0].sql, sign, call[1].sql));
}

/// AND is decided by a false operand, and OR by a true one.
Result<Term> Connect(FunctionCall& call, bool deciding) {
  const auto is = [](bool truth) { return [truth](const Term& t) { return TruthOf(t) == truth; }; };
  if (std::ranges::any_of(call.arguments(), is(deciding))) return Term::Boolean(deciding);
  if (std::ranges::all_of(call.arguments(), is(!deciding))) return Term::Boolean(!deciding);
  return call.Yield({.kind = kBoolean},
                    fmt::format("({})", JoinSql(call.arguments(), deciding ? " OR " : " AND ")));
}

Result<Term> Not(FunctionCall& call) {
  if (const std::optional<bool> truth = TruthOf(call[0])) return Term::Boolean(!*truth);
  return call.Sql({.kind = kBoolean}, "(NOT {0})");
}

Result<Term> Case(FunctionCall& call) {
  if (call.size() % 2 == 0) call.arguments().push_back(Term::Null());
  Terms values;
  for (std::size_t i = 0; i + 1 < call.size(); i += 2) {
    if (call[i].type.kind > kBoolean) {
      return Mistake(fmt::format("argument {} of {} must be boolean, not {}", i + 1, call.name(),
                                 call[i].type.Name()));
    }
    HAUL_TRY(call.Make(i, {.kind = kBoolean}));
    values.push_back(call[i + 1]);
  }
  values.push_back(call.arguments().back());
  values = HAUL_TRY(call.binder().Unify(std::move(values), "the results of " + call.name()));

  std::string branches;
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    const std::optional<bool> truth = TruthOf(call[2 * i]);
    if (truth == true && branches.empty()) return values[i];
    if (truth != false) branches += fmt::format(" WHEN {} THEN {}", call[2 * i].sql, values[i].sql);
  }
  if (branches.empty()) return values.back();
  return call.Yield(values[0].type,
                    fmt::format("(CASE{} ELSE {} END)", branches, values.back().sql));
}

/// One of the arguments, as `function` of SQL picks it.
FunctionEntry::Binding Picking(std::string_view function) {
  return [function](FunctionCall& call) -> Result<Term> {
    HAUL_TRY(call.Unify());
    return call.Yield(call[0].type, fmt::format("{}({})", function, JoinSql(call.arguments())));
  };
}

Result<Term> Between(FunctionCall& call) {
  const FlowType bounds = HAUL_TRY(ComparedAs(call[1].type, call[2].type));
  const FlowType type = HAUL_TRY(ComparedAs(call[0].type, bounds));
  for (std::size_t i = 0; i < call.size(); ++i) HAUL_TRY(call.Make(i, type));
  return call.Sql({.kind = kBoolean}, "({0} >= {1} AND {0} <= {2})");
}

Result<Term> In(FunctionCall& call) {
  const FlowType type = HAUL_TRY(ComparedAs(call[0].type.parts[0], call[1].type));
  HAUL_TRY(call.Make(0, FlowType::ArrayOf(type)));
  HAUL_TRY(call.Make(1, type));
  const std::optional<Json>& items = call[0].value;
  const std::optional<Json>& wanted = call[1].value;
  if (items && items->is_array() && wanted && wanted->is_string()) {
    return Term::Boolean(std::find(items->begin(), items->end(), *wanted) != items->end());
  }
  return call.Sql({.kind = kBoolean}, "list_contains({0}, {1})");
}

Result<Term> EqualsIgnoreCase(FunctionCall& call) {
  for (Term& text : call.arguments()) {
    text = HAUL_TRY(call.binder().Apply("lower", call.syntax(), {text}));
  }
  return Compare(call, "=");
}

}  // namespace

Result<FlowType> ComparedAs(const FlowType& a, const FlowType& b) {
  if (a.kind > b.kind) return ComparedAs(b, a);
  if (a.is(kBoolean) && b.is_number()) return b;
  if (a.kind > kNull && a.is(kString) != b.is(kString) && !b.is_nested()) {
    const FlowType& other = a.is(kString) ? b : a;
    return other.is(kDecimal) ? FlowType{.kind = kDouble} : other;
  }
  if (std::optional<FlowType> wide = Widen(a, b)) return *std::move(wide);
  return Mistake(fmt::format("{} cannot be compared with {}", a.Name(), b.Name()));
}

void AddLogic(FunctionTable& table) {
  constexpr auto kSigns = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"equals", "="},
      {"notEquals", "<>"},
      {"lesser", "<"},
      {"lesserOrEqual", "<="},
      {"greater", ">"},
      {"greaterOrEqual", ">="},
      {"equalsNullSafe", "IS NOT DISTINCT FROM"},
  });
  for (const auto& [name, sign] : kSigns) {
    table.Add(name, "any, any", std::bind_back(Compare, sign));
  }
  table.Add("equalsIgnoreCase", "string, string", EqualsIgnoreCase);
  table.Add("compare", "any, any", [](FunctionCall& call) {
    return MakeComparable(call).and_then([&] {
      return call.Sql({.kind = kInteger},
                      "(CAST({0} > {1} AS INTEGER) - CAST({0} < {1} AS INTEGER))");
    });
  });
  table.Add("between", "any, any, any", Between);
  table.Add("in", "array, any", In);

  table.Add("true", "", [](FunctionCall&) { return Term::Boolean(true); });
  table.Add("false", "", [](FunctionCall&) { return Term::Boolean(false); });
  table.Add("null", "", [](FunctionCall&) { return Term::Null(); });
  table.Add("and", "boolean, boolean...", [](FunctionCall& call) { return Connect(call, false); });
  table.Add("or", "boolean, boolean...", [](FunctionCall& call) { return Connect(call, true); });
  table.Add("not", "boolean", Not);
  table.AddSql("xor", "boolean, boolean", kBoolean, "({0} <> {1})");
  table.AddSql("isNull", "open", kBoolean, "({0} IS NULL)");

  table.Add("iif", "open, open, open?", Case);
  table.Add("case", "open, open...", Case);
  table.Add("coalesce", "any...", Picking("coalesce"));
  table.Add("iifNull", "any...", Picking("coalesce"));
  table.Add("greatest", "any...", Picking("greatest"));
  table.Add("least", "any...", Picking("least"));
}

}  // namespace haul::flow
