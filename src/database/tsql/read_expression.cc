#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/tsql/grammar.h"

namespace haul::tsql {
namespace {

using enum Expression::Form;

template <typename... Operands>
Expression Make(Expression::Form form, std::string_view text, Operands... operands) {
  Expression made{.form = form, .text = std::string(text)};
  (made.operands.push_back(std::move(operands)), ...);
  return made;
}

bool SeesQuery(const Cursor& in) { return in.SeesAny({"( SELECT", "( WITH"}); }

std::shared_ptr<const Query> ReadSubquery(Cursor& in) {
  in.Expect("(");
  auto query = std::make_shared<const Query>(ReadQuery(in));
  in.Expect(")");
  return query;
}

std::shared_ptr<const Window> ReadWindow(Cursor& in) {
  Window window;
  in.Expect("(");
  if (in.Accept("PARTITION BY")) window.partition_by = in.List(ReadValue);
  window.order_by = ReadOrderBy(in);
  while (!in.Sees(")") && !in.at_end()) {
    const std::string_view word = in.AcceptAny(
        {"ROWS", "RANGE", "BETWEEN", "AND", "UNBOUNDED", "PRECEDING", "FOLLOWING", "CURRENT ROW"});
    window.frame += word.empty() ? fmt::format(" {}", in.Integer()) : fmt::format(" {}", word);
  }
  in.Expect(")");
  return std::make_shared<const Window>(std::move(window));
}

Expression ReadCast(Cursor& in, const std::string& name) {
  constexpr int kDefaultLength = 30;
  Expression cast = Make(kCast, name);
  if (name.ends_with("cast")) {
    cast.operands.push_back(ReadValue(in));
    in.Expect("AS");
    cast.type = ReadType(in, kDefaultLength);
  } else {
    cast.type = ReadType(in, kDefaultLength);
    in.Expect(",");
    cast.operands.push_back(ReadValue(in));
    if (in.Accept(",")) cast.operands.push_back(ReadValue(in));
  }
  in.Expect(")");
  return cast;
}

/// After the opening parenthesis.
Expression ReadCall(Cursor& in, const std::string& name) {
  if (name == "cast" || name == "try_cast" || name == "convert" || name == "try_convert") {
    return ReadCast(in, name);
  }
  if (name == "parse" || name == "try_parse" || name == "identity") in.Refuse(name + "()");
  Expression call = Make(kCall, name);
  call.is_distinct = in.AcceptAny({"DISTINCT", "ALL"}) == "DISTINCT";
  if (!in.Sees(")")) call.operands = in.List(ReadExpression);
  if (name == "trim" && in.Accept("FROM"))
    call.operands.insert(call.operands.begin(), ReadValue(in));
  in.Expect(")");
  if (in.Accept("WITHIN GROUP")) call.within_group = ReadWindow(in);
  if (in.Accept("OVER")) call.over = ReadWindow(in);
  return call;
}

Expression ReadCase(Cursor& in) {
  Expression choice = in.Sees("WHEN") ? Make(kCase, "") : Make(kSimpleCase, "", ReadValue(in));
  do {
    in.Expect("WHEN");
    choice.operands.push_back(ReadExpression(in));
    in.Expect("THEN");
    choice.operands.push_back(ReadValue(in));
  } while (in.Sees("WHEN"));
  choice.operands.push_back(in.Accept("ELSE") ? ReadValue(in) : Expression());
  in.Expect("END");
  return choice;
}

Expression ReadNamed(Cursor& in) {
  if (in.Accept("CURRENT_TIMESTAMP")) return Make(kCall, "getdate");
  if (in.SeesAny({"CURRENT_USER", "SESSION_USER", "SYSTEM_USER", "CURRENT_DATE"})) {
    return Make(kCall, ToLower(in.Take().text));
  }
  in.RefuseAny({"NEXT VALUE FOR"});
  const bool is_reserved_call = in.SeesAny({"LEFT (", "RIGHT (", "IDENTITY ("});
  Expression column = Make(kColumn, is_reserved_call ? in.Take().text : in.Name());
  while (in.Accept(".")) {
    column.names.push_back(std::move(column.text));
    if (in.Accept("*")) return {.form = kStar, .names = column.names};
    column.text = in.Peek().is_name() ? in.Take().text : in.Name();
  }
  if (!in.Accept("(")) return column;
  if (!column.names.empty()) {
    in.Refuse(fmt::format("the function {}.{}", fmt::join(column.names, "."), column.text));
  }
  return ReadCall(in, ToLower(column.text));
}

Expression ReadPostfix(Cursor& in) {
  Expression value = ReadPrimary(in);
  if (in.Accept("COLLATE")) {
    value = Make(kCollate, "", std::move(value));
    value.type.casing = ReadCollation(in);
  }
  for (int zones = 0; zones < 4 && in.Accept("AT TIME ZONE"); ++zones) {
    value = Make(kCall, "at time zone", std::move(value), ReadPrimary(in));
  }
  return value;
}

Expression ReadSigned(Cursor& in) {
  const std::string_view sign = in.AcceptAny({"-", "+", "~"});
  if (sign.empty()) return ReadPostfix(in);
  Expression value = in.Nested(ReadSigned);
  return sign == "+" ? value : Make(kSign, sign, std::move(value));
}

/// A long chain stays flat, so that nothing recurses along it.
Expression ReadChain(Cursor& in, Expression chain, Expression (*read)(Cursor&),
                     std::initializer_list<std::string_view> operators) {
  chain.operands.push_back(read(in));
  for (std::string_view found; !(found = in.AcceptAny(operators)).empty();) {
    chain.names.emplace_back(found);
    chain.operands.push_back(read(in));
  }
  return chain.names.empty() ? std::move(chain.operands[0]) : std::move(chain);
}

Expression ReadProduct(Cursor& in) {
  return ReadChain(in, Make(kArithmetic, ""), ReadSigned, {"*", "/", "%"});
}

Expression ReadSum(Cursor& in) {
  return ReadChain(in, Make(kArithmetic, ""), ReadProduct, {"+", "-", "&", "|", "^"});
}

/// `BETWEEN`, `LIKE` or `IN`, and what follows.
Expression ReadMembership(Cursor& in, Expression value) {
  Expression test = Make(kIn, "", std::move(value));
  if (in.Accept("BETWEEN")) {
    test.form = kBetween;
    test.operands.push_back(ReadValue(in));
    in.Expect("AND");
    test.operands.push_back(ReadValue(in));
  } else if (in.Accept("LIKE")) {
    test.form = kLike;
    test.operands.push_back(ReadValue(in));
    if (in.Accept("ESCAPE")) test.operands.push_back(ReadValue(in));
  } else if (in.Expect("IN"); SeesQuery(in)) {
    test.query = ReadSubquery(in);
  } else {
    in.Expect("(");
    test.operands.append_range(in.List(ReadValue) | std::views::as_rvalue);
    in.Expect(")");
  }
  return test;
}

Expression ReadPredicate(Cursor& in) {
  if (in.Accept("NOT")) return Make(kLogic, "NOT", in.Nested(ReadPredicate));
  if (in.Accept("EXISTS")) return {.form = kExists, .query = ReadSubquery(in)};
  Expression value = ReadValue(in);
  std::string_view sign = in.AcceptAny({"=", "<>", "!=", "<=", ">=", "<", ">", "!<", "!>",
                                        "IS DISTINCT FROM", "IS NOT DISTINCT FROM"});
  if (sign == "!<" || sign == "!>") sign = sign == "!<" ? ">=" : "<=";
  if (!sign.empty()) {
    in.RefuseAny({"ALL", "ANY", "SOME ("});
    return Make(kComparison, sign, std::move(value), ReadValue(in));
  }
  if (in.Accept("IS NULL")) return Make(kIsNull, "", std::move(value));
  if (in.Accept("IS NOT NULL")) return Make(kLogic, "NOT", Make(kIsNull, "", std::move(value)));
  if (in.Accept("NOT")) return Make(kLogic, "NOT", ReadMembership(in, std::move(value)));
  return in.SeesAny({"BETWEEN", "LIKE", "IN"}) ? ReadMembership(in, std::move(value))
                                               : std::move(value);
}

Expression ReadConjunction(Cursor& in) {
  return ReadChain(in, Make(kLogic, "AND"), ReadPredicate, {"AND"});
}

}  // namespace

Expression ReadExpression(Cursor& in) {
  return ReadChain(in, Make(kLogic, "OR"), ReadConjunction, {"OR"});
}

Expression ReadValue(Cursor& in) { return in.Nested(ReadSum); }

Expression ReadPrimary(Cursor& in) {
  const Token::Form form = in.Peek().form;
  if (form == Token::Form::kNumber) return Make(kNumber, in.Take().text);
  if (form == Token::Form::kBinary) return Make(kBinary, in.Take().text);
  if (form == Token::Form::kVariable) return Make(kVariable, in.Take().text);
  if (in.Peek().is_text()) {
    const Base base = form == Token::Form::kText ? Base::kVarChar : Base::kNVarChar;
    return {.form = kText, .text = in.Take().text, .type = Plain(base)};
  }
  if (in.Accept("NULL")) return {};
  if (in.Accept("DEFAULT")) return Make(kDefault, "");
  if (in.Accept("*")) return Make(kStar, "");
  if (in.Accept("CASE")) return ReadCase(in);
  if (SeesQuery(in)) return {.form = kQuery, .query = ReadSubquery(in)};
  if (!in.Accept("(")) return ReadNamed(in);
  Expression inner = ReadExpression(in);
  in.Expect(")");
  return inner;
}

bool SeesAssignment(const Cursor& in, std::size_t ahead) {
  const Token& token = in.Peek(ahead);
  return token.form == Token::Form::kSymbol && token.text.ends_with('=') &&
         !std::string_view("<>!").contains(token.text[0]);
}

Expression ReadAssigned(Cursor& in, Expression target) {
  if (!SeesAssignment(in, 0)) in.Unexpected();
  const std::string sign = in.Take().text.substr(0, 1);
  if (sign == "=") return ReadValue(in);
  Expression result = Make(kArithmetic, "", std::move(target), ReadValue(in));
  result.names = {sign};
  return result;
}

DataType ReadType(Cursor& in, int default_length) {
  const Token& first = in.Peek();
  const std::string name = in.Accept("DOUBLE PRECISION") ? "float" : in.Name();
  std::vector<int> arguments;
  if (in.Accept("(")) {
    arguments = in.List([](Cursor& list) {
      return list.Accept("MAX") ? 0 : static_cast<int>(std::clamp(list.Integer(), 0L, 10'000L));
    });
    in.Expect(")");
  }
  const std::optional<DataType> type = TypeNamed(name, arguments, default_length);
  if (!type) in.Refuse("the type " + in.SourceFrom(first));
  return type.value_or(DataType());
}

Casing ReadCollation(Cursor& in) {
  const std::string name = in.Name();
  const std::string lower = ToLower(name);
  if (lower.contains("_bin") || lower.contains("_cs_as")) return Casing::kExact;
  if (!lower.contains("_ci_as") && !lower.ends_with("_default")) in.Refuse("the collation " + name);
  return Casing::kIgnored;
}

std::vector<Ordering> ReadOrderBy(Cursor& in) {
  if (!in.Accept("ORDER BY")) return {};
  return in.List([](Cursor& list) {
    Ordering ordering{.value = ReadValue(list)};
    ordering.is_descending = list.AcceptAny({"ASC", "DESC"}) == "DESC";
    return ordering;
  });
}

}  // namespace haul::tsql
