#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "database/embedded/definer.h"
#include "database/embedded/script_results.h"

namespace haul::embedded {

/// Runs T-SQL on one connection. It keeps the variables and the flow of control, and has DuckDB
/// work out every value. A statement is translated just before it runs, when its tables are known.
class Interpreter {
 public:
  explicit Interpreter(Session& session) : session_(session), store_(session) {}

  /// The parameters are variables in each script. `variables` are some more.
  Result<std::unique_ptr<Results>> Run(std::span<const tsql::Script> scripts,
                                       const Parameters& parameters,
                                       tsql::Variables variables = {});

  /// As things are now. It has no variables outside Run().
  Result<const tsql::Surroundings*> Look();

  /// For use in Session::Change().
  Result<Definer> NewDefiner();

  /// Returns the name of its temporary table.
  Result<std::string> MakeTableVariable(const tsql::Declaration& declaration);

 private:
  enum class Flow : std::uint8_t { kNext, kBreak, kContinue, kReturn };
  using Done = Result<Flow>;

  /// Of a script, or of one call in it.
  struct Frame {
    tsql::Variables variables;
    std::vector<std::string> tables;  ///< Temporary ones that end with it.
    std::optional<SqlName> procedure;
    tsql::Term status = {.sql = "0", .type = tsql::Plain(tsql::Base::kInt)};
    int depth = 0;
  };

  // interpreter.cc. `is_last` says that nothing of the whole script comes after.
  Result<> RunIn(Frame& frame, const tsql::Script& script, bool is_last);
  Result<> Declare(const tsql::Declaration& declaration, Frame& frame);
  Result<> DropDiscarded();
  Done Do(const tsql::Statements& statements, bool is_last);
  Done Do(const tsql::Branch& branch, bool is_last);
  Done Do(const tsql::Loop& loop, bool is_last);
  Done Do(const tsql::Attempt& attempt, bool is_last);
  Done Do(const tsql::Query& query, bool is_last);
  Done Do(const tsql::Modification& modification, bool is_last);
  Done Do(const tsql::Creation& creation, bool is_last);
  Done Do(const tsql::Alteration& alteration, bool is_last);
  Done Do(const tsql::Removal& removal, bool is_last);
  Done Do(const tsql::SchemaChange& change, bool is_last);
  Done Do(const tsql::Truncation& truncation, bool is_last);
  Done Do(const tsql::IdentityInsert& setting, bool is_last);
  Done Change(bool is_temporary, const std::function<Result<std::int64_t>(Definer)>& work);
  Result<tsql::Rows> Translate(const tsql::Query& query);
  Result<bool> Holds(const tsql::Expression& condition);

  // interpreter_variables.cc
  Result<tsql::Term> Evaluate(const tsql::Expression& value, const tsql::DataType& type);
  Result<tsql::Term> Settle(const tsql::Term& term, const tsql::DataType& type);
  Result<tsql::Term*> Scalar(const std::string& name);
  Result<> SetVariable(const std::string& name, const tsql::Term& value);
  Done Assign(const tsql::Query& query);
  Done AssignRowByRow(tsql::Query query);
  Result<> AddParameters(const Parameters& parameters, tsql::Variables& variables);
  Result<Parameters> Outputs(const Parameters& parameters, const tsql::Variables& variables);

  // interpreter_calls.cc
  Done Do(const tsql::Execution& execution, bool is_last);
  Result<tsql::Term> Invoke(const tsql::Script& script, std::span<const tsql::Argument> arguments,
                            std::optional<SqlName> procedure, bool is_last);
  Result<> Pass(const tsql::Argument* argument, const tsql::Declaration& parameter, Frame& callee);
  Done RunText(std::span<const tsql::Argument> arguments, bool is_last);
  Done Rename(std::span<const tsql::Argument> arguments);
  Result<std::string> TextOf(const tsql::Expression& value);

  // interpreter_commands.cc
  Done Do(const tsql::Command& command, bool is_last);
  Done RaiseError(std::span<const tsql::Expression> values);
  Done Throw(std::span<const tsql::Expression> values);
  Done Wait(const tsql::Expression& delay);
  Result<std::int64_t> IntegerFrom(const tsql::Expression& value);
  std::unexpected<Error> Raise(tsql::Raised raised);
  void Note(Error& error, int line);

  Session& session_;
  CatalogStore store_;
  tsql::Surroundings here_;
  tsql::Variables no_variables_;
  Frame* frame_ = nullptr;
  ScriptResults* results_ = nullptr;
  std::optional<tsql::Rows> last_query_;  // It starts once all else has run.
  std::optional<tsql::Raised> raised_;    // Of the error that is on its way, if CATCH may have it.
  std::vector<std::string> discarded_;
  int table_variables_ = 0;
};

}  // namespace haul::embedded
