#include "database/tsql/parser.h"

#include <fmt/format.h>

#include <ranges>

#include "base/text.h"
#include "database/tsql/errors.h"
#include "database/tsql/grammar.h"

namespace haul::tsql {
namespace {

using enum Command::Form;

Statement Assignment(SelectItem item) {
  Query query;
  query.selects.emplace_back().items.push_back(std::move(item));
  return {.what = std::move(query)};
}

/// Whether a literal or a variable comes next. No statement starts so.
bool SeesOperand(const Cursor& in) {
  const Token::Form form = in.Peek().form;
  return (form >= Token::Form::kVariable && form < Token::Form::kSymbol) ||
         in.SeesAny({"-", "NULL"});
}

Argument ReadArgument(Cursor& in) {
  Argument argument;
  if (in.Peek().form == Token::Form::kVariable && in.Peek(1).Is("=")) {
    argument.name = in.Variable();
    in.Take();
  }
  argument.value = ReadValue(in);
  if (argument.value.form == Expression::Form::kColumn) {  // A bare word is text here.
    argument.value.form = Expression::Form::kText;
    argument.value.type = Plain(Base::kNVarChar);
  }
  argument.is_output = !in.AcceptAny({"OUTPUT", "OUT"}).empty();
  return argument;
}

Execution ReadExecution(Cursor& in) {
  Execution execution;
  if (in.Sees("AS")) in.Refuse("EXECUTE AS");
  if (in.Accept("(")) {
    execution.procedure.name = "sp_executesql";
    execution.arguments.push_back({.value = ReadValue(in)});
    in.Expect(")");
    return execution;
  }
  if (in.Peek(1).Is("=")) {
    execution.status_variable = in.Variable();
    in.Take();
  }
  if (in.Peek().form == Token::Form::kVariable) {
    execution.procedure_variable = in.Variable();
  } else {
    execution.procedure = in.ObjectName();
  }
  if (SeesOperand(in) || in.SeesAlias() || in.Sees("DEFAULT"))
    execution.arguments = in.List(ReadArgument);
  in.Accept("WITH RECOMPILE");
  in.RefuseAny({"WITH RESULT SETS"});
  return execution;
}

/// Those that change no result here.
bool SkipSetting(Cursor& in) {
  if (!in.AcceptAny({"NOCOUNT", "XACT_ABORT", "ARITHABORT", "LOCK_TIMEOUT -", "LOCK_TIMEOUT",
                     "DEADLOCK_PRIORITY", "TEXTSIZE"})
           .empty()) {
    if (in.Accept(",")) return SkipSetting(in);
    in.Take();
    return true;
  }
  if (in.Accept("TRANSACTION ISOLATION LEVEL")) {
    in.AcceptAny({"READ", "REPEATABLE"});
    in.Take();
    return true;
  }
  return !in.AcceptAny({"ANSI_NULLS ON", "ANSI_PADDING ON", "ANSI_WARNINGS ON",
                        "QUOTED_IDENTIFIER ON", "CONCAT_NULL_YIELDS_NULL ON",
                        "NUMERIC_ROUNDABORT OFF", "DATEFIRST 7", "DATEFORMAT mdy", "ROWCOUNT 0"})
              .empty();
}

Statement ReadSet(Cursor& in) {
  if (in.Peek().form == Token::Form::kVariable && SeesAssignment(in, 1)) {
    return Assignment(ReadSelectItem(in));
  }
  if (in.Accept("IDENTITY_INSERT")) {
    IdentityInsert setting{.table = in.ObjectName()};
    setting.is_on = in.Accept("ON");
    if (!setting.is_on) in.Expect("OFF");
    return {.what = std::move(setting)};
  }
  if (!SkipSetting(in)) in.Refuse(fmt::format("SET {} {}", in.Peek().text, in.Peek(1).text));
  return {};
}

Command ReadTransaction(Cursor& in, Command::Form form) {
  const bool may_have_name = in.AcceptAny({"TRANSACTION", "TRAN", "WORK"}).starts_with("TRAN");
  // The name cannot be a savepoint's, as those are refused.
  if (may_have_name && (in.SeesAlias() || in.Peek().form == Token::Form::kVariable)) in.Take();
  return {.form = form};
}

Command ReadRaise(Cursor& in) {
  in.Expect("(");
  Command raise{.form = kRaiseError, .values = in.List(ReadValue)};
  if (raise.values.size() < 3) in.Unexpected();
  in.Expect(")");
  in.AcceptAny({"WITH NOWAIT", "WITH LOG"});
  return raise;
}

std::optional<Command> ReadCommand(Cursor& in) {
  if (in.Accept("PRINT")) return Command{.form = kPrint, .values = {ReadValue(in)}};
  if (in.Accept("WAITFOR DELAY")) return Command{.form = kWait, .values = {ReadValue(in)}};
  if (in.Accept("RAISERROR")) return ReadRaise(in);
  if (in.Accept("BREAK")) return Command{.form = kBreak};
  if (in.Accept("CONTINUE")) return Command{.form = kContinue};
  if (in.Accept("COMMIT")) return ReadTransaction(in, kCommit);
  if (in.Accept("ROLLBACK")) return ReadTransaction(in, kRollback);
  if (in.SeesAny({"BEGIN TRAN", "BEGIN TRANSACTION"}) && in.Accept("BEGIN")) {
    return ReadTransaction(in, kBegin);
  }
  const std::string_view word = in.AcceptAny({"THROW", "RETURN"});
  if (word.empty()) return std::nullopt;
  Command command{.form = word == "THROW" ? kThrow : kReturn};
  if (SeesOperand(in) || in.Sees("(") || (in.SeesName() && in.Peek(1).Is("(")))
    command.values = in.List(ReadValue);
  if (!command.values.empty() && command.values.size() != (word == "THROW" ? 3U : 1U))
    in.Unexpected();
  return command;
}

Statement ReadData(Cursor& in) {
  std::vector<Source> with = ReadWith(in);
  if (in.SeesAny({"INSERT", "UPDATE", "DELETE", "MERGE"})) {
    Modification change = ReadModification(in);
    change.with = std::move(with);
    return {.what = std::move(change)};
  }
  Query query = ReadQuery(in);
  query.with.insert_range(query.with.begin(), std::move(with));
  return {.what = std::move(query)};
}

/// Reads statements, and gathers the variables that they declare.
class BodyReader {
 public:
  BodyReader(Cursor& in, Script& script) : in_(in), script_(script) {}

  /// Up to an END, or the end.
  Statements Many() {
    Statements statements;
    while (!in_.at_end() && !in_.Sees("END")) {
      if (!in_.Accept(";")) statements.push_back(One());
    }
    return statements;
  }

 private:
  Statement One() {
    const int line = in_.Peek().line;
    Statement statement = in_.Nested([this](Cursor& /*in*/) { return Any(); });
    statement.line = line;
    while (in_.Accept(";")) {
    }
    return statement;
  }

  Statements Single() {
    Statements statements;
    statements.push_back(One());
    return statements;
  }

  Statements Until(std::string_view end) {
    Statements statements = Many();
    in_.Expect(end);
    return statements;
  }

  Statement Any() {
    if (std::optional<Command> command = ReadCommand(in_)) return {.what = *std::move(command)};
    if (in_.Accept("IF")) {
      Branch branch{.condition = ReadExpression(in_), .then = Single()};
      if (in_.Accept("ELSE")) branch.otherwise = Single();
      return {.what = std::move(branch)};
    }
    if (in_.Accept("WHILE"))
      return {.what = Loop{.condition = ReadExpression(in_), .body = Single()}};
    if (in_.Accept("BEGIN TRY")) {
      return {.what = Attempt{.body = Until("END TRY BEGIN CATCH"), .handler = Until("END CATCH")}};
    }
    if (in_.Accept("BEGIN")) return {.what = Until("END")};
    if (in_.Accept("DECLARE")) return Declare();
    return Simple();
  }

  Statement Simple() {
    if (in_.Accept("SET")) return ReadSet(in_);
    if (!in_.AcceptAny({"EXEC", "EXECUTE"}).empty()) return {.what = ReadExecution(in_)};
    if (in_.Accept("TRUNCATE TABLE")) return {.what = Truncation{.table = in_.ObjectName()}};
    if (in_.SeesAny({"CREATE", "ALTER", "DROP", "RENAME OBJECT"})) return ReadDefinition(in_);
    if (!in_.AcceptAny({"USE", "UPDATE STATISTICS"}).empty()) {
      in_.ObjectName();
      in_.Accept("WITH FULLSCAN");
      return {};
    }
    in_.RefuseAny({"SAVE TRAN", "SAVE TRANSACTION", "COPY INTO", "BULK INSERT", "GOTO", "DBCC",
                   "GRANT", "DENY", "REVOKE", "OPEN", "WAITFOR", "BACKUP", "RESTORE"});
    return ReadData(in_);
  }

  Statement Declare() {
    if (in_.Peek().is_name()) in_.Refuse("a CURSOR");
    const int line = in_.Peek().line;
    Statements assignments;
    for (Declaration& variable : in_.List(ReadDeclaration)) {
      if (std::optional<Expression> value = std::exchange(variable.default_value, {})) {
        assignments.push_back(Assignment({.value = *std::move(value), .variable = variable.name}));
        assignments.back().line = line;
      }
      script_.variables.push_back(std::move(variable));
    }
    return {.what = std::move(assignments)};
  }

  Cursor& in_;
  Script& script_;
};

/// Whether `tokens[i]` is a GO on a line of its own, or the end.
bool EndsBatch(std::span<const Token> tokens, std::size_t i) {
  if (i + 1 == tokens.size()) return true;
  return tokens[i].Is("GO") && (i == 0 || tokens[i - 1].line < tokens[i].line) &&
         (i + 2 == tokens.size() || tokens[i + 1].line > tokens[i].line);
}

template <typename Read>
auto ParseWith(std::string_view text, Read read) -> Result<std::invoke_result_t<Read, Cursor&>> {
  const std::vector<Token> tokens = HAUL_TRY(Tokenise(text));
  Cursor in(tokens);
  return in.Finish(read(in));
}

}  // namespace

void ReadBody(Cursor& in, Script& script) {
  script.statements.append_range(BodyReader(in, script).Many() | std::views::as_rvalue);
}

Result<std::vector<Script>> ParseScripts(std::string_view text) {
  const std::vector<Token> tokens = HAUL_TRY(Tokenise(text));
  std::vector<Script> scripts;
  for (std::size_t start = 0, i = 0; i < tokens.size(); ++i) {
    if (!EndsBatch(tokens, i)) continue;
    Cursor in(std::span<const Token>{tokens}.subspan(start, i - start));
    Script script;
    // A batch may start with a procedure's name alone.
    if (in.SeesAlias() && !in.Sees("BULK INSERT")) {
      script.statements.push_back({.what = ReadExecution(in), .line = tokens[start].line});
    }
    ReadBody(in, script);
    if (i > start) scripts.push_back(HAUL_TRY(in.Finish(std::move(script))));
    start = i + 1;
  }
  return scripts;
}

Result<Creation> ParseCreation(std::string_view text) {
  Statement statement = HAUL_TRY(ParseWith(text, ReadDefinition));
  if (auto* creation = std::get_if<Creation>(&statement.what)) return std::move(*creation);
  return Mistake("{} creates nothing", Quote(text));
}

Result<Expression> ParseExpression(std::string_view text) {
  return ParseWith(text, ReadExpression);
}

Result<DataType> ParseType(std::string_view text) {
  return ParseWith(text, [](Cursor& in) { return ReadType(in); });
}

Result<std::vector<Declaration>> ParseParameters(std::string_view text) {
  if (Trim(text).empty()) return {};
  return ParseWith(text, [](Cursor& in) { return in.List(ReadDeclaration); });
}

}  // namespace haul::tsql
