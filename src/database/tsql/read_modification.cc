#include "database/tsql/grammar.h"

namespace haul::tsql {
namespace {

void RefuseOutput(Cursor& in) {
  if (in.Sees("OUTPUT")) in.Refuse("the OUTPUT clause");
}

Source ReadTarget(Cursor& in) {
  Source target{.table = in.ObjectName()};
  ReadHints(in, target);
  return target;
}

Action ReadAssignments(Cursor& in) {
  Action action{.verb = Verb::kUpdate};
  in.Expect("SET");
  do {
    if (in.Peek().form == Token::Form::kVariable) in.Refuse("an UPDATE that sets a variable");
    const Expression column = in.Nested(ReadPrimary);
    if (column.form != Expression::Form::kColumn) in.Unexpected();
    action.columns.push_back(column.text);
    action.values.push_back(ReadAssigned(in, column));
  } while (in.Accept(","));
  return action;
}

void ReadInsert(Cursor& in, Modification& insert) {
  in.Accept("INTO");
  insert.target = ReadTarget(in);
  Action& action = insert.actions.emplace_back();
  if (in.Sees("(") && !in.Sees("( SELECT")) action.columns = in.Names();
  RefuseOutput(in);
  if (in.SeesAny({"EXEC", "EXECUTE"})) in.Refuse("INSERT ... EXEC");
  if (!in.Accept("DEFAULT VALUES"))
    insert.rows = in.Sees("VALUES") ? ReadValues(in) : ReadQuery(in);
}

void ReadUpdateOrDelete(Cursor& in, Modification& change) {
  if (change.verb == Verb::kDelete) in.Accept("FROM");
  change.target = ReadTarget(in);
  change.actions.push_back(change.verb == Verb::kUpdate ? ReadAssignments(in)
                                                        : Action{.verb = Verb::kDelete});
  RefuseOutput(in);
  if (in.Accept("FROM")) change.from = ReadSources(in);
  if (in.Accept("WHERE")) change.where = ReadExpression(in);
}

Action ReadMergeInsert(Cursor& in) {
  Action action{.verb = Verb::kInsert};
  in.Expect("INSERT");
  if (in.Sees("(")) action.columns = in.Names();
  if (in.Accept("DEFAULT VALUES")) return action;
  in.Expect("VALUES (");
  action.values = in.List(ReadValue);
  in.Expect(")");
  return action;
}

Action ReadWhen(Cursor& in) {
  using enum Action::When;
  Action::When when = kMatched;
  if (in.Accept("NOT MATCHED")) {
    when = in.AcceptAny({"BY SOURCE", "BY TARGET"}) == "BY SOURCE" ? kNotInSource : kNotInTarget;
  } else {
    in.Expect("MATCHED");
  }
  std::optional<Expression> condition;
  if (in.Accept("AND")) condition = ReadExpression(in);
  in.Expect("THEN");
  Action action{.verb = Verb::kDelete};
  if (when == kNotInTarget) {
    action = ReadMergeInsert(in);
  } else if (!in.Accept("DELETE")) {
    in.Expect("UPDATE");
    action = ReadAssignments(in);
  }
  action.when = when;
  action.condition = std::move(condition);
  return action;
}

void ReadMerge(Cursor& in, Modification& merge) {
  if (merge.top) in.Refuse("MERGE TOP");
  in.Accept("INTO");
  merge.target = ReadTarget(in);
  merge.target.alias = ReadAlias(in);
  in.Expect("USING");
  merge.from = ReadSources(in);
  in.Expect("ON");
  merge.where = ReadExpression(in);
  do {
    in.Expect("WHEN");
    merge.actions.push_back(ReadWhen(in));
  } while (in.Sees("WHEN"));
  RefuseOutput(in);
}

}  // namespace

Modification ReadModification(Cursor& in) {
  Modification change;
  const std::string_view verb = in.AcceptAny({"INSERT", "UPDATE", "DELETE", "MERGE"});
  change.top = ReadTop(in);
  if (verb == "INSERT") {
    ReadInsert(in, change);
  } else if (verb == "MERGE") {
    change.verb = Verb::kMerge;
    ReadMerge(in, change);
  } else {
    change.verb = verb == "UPDATE" ? Verb::kUpdate : Verb::kDelete;
    ReadUpdateOrDelete(in, change);
  }
  SkipOptions(in);
  return change;
}

}  // namespace haul::tsql
