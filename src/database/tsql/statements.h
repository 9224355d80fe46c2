#pragma once

// Statements, as they were written.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "database/tsql/catalog.h"
#include "database/tsql/syntax.h"

namespace haul::tsql {

struct Statement;
using Statements = std::vector<Statement>;

enum class Verb : std::uint8_t { kInsert, kUpdate, kDelete, kMerge };

/// What an INSERT, an UPDATE or one WHEN of a MERGE does.
struct Action {
  enum class When : std::uint8_t { kMatched, kNotInTarget, kNotInSource };

  Verb verb = Verb::kInsert;
  When when = When::kMatched;
  std::optional<Expression> condition;
  std::vector<std::string> columns;
  std::vector<Expression> values;
};

struct Modification {
  Verb verb = Verb::kInsert;
  std::vector<Source> with;
  std::optional<Expression> top;
  Source target;
  std::vector<Source> from;         ///< Or USING.
  std::optional<Expression> where;  ///< Or ON.
  std::vector<Action> actions;
  std::optional<Query> rows;  ///< Of an INSERT, but for DEFAULT VALUES.
};

/// A variable, or a procedure's parameter.
struct Declaration {
  std::string name;
  DataType type;
  SqlName table_type;
  std::optional<Object> table;
  std::optional<Expression> default_value;
  bool is_output = false;
};

/// What runs with one set of variables. Each is there from the start, wherever it is declared.
struct Script {
  std::vector<Declaration> parameters;
  std::vector<Declaration> variables;
  Statements statements;
};

/// Of a table, a view, a procedure or a type.
struct Creation {
  Object object;  ///< Of a view, its columns have only their names.
  bool may_exist = false;
  bool must_exist = false;
  std::optional<Query> query;  ///< Of a view, or CREATE TABLE AS.
  Script body;
};

struct Alteration {
  SqlName table;
  Object added;  ///< Columns and constraints.
  std::optional<Attribute> changed;
  std::vector<std::string> dropped_columns;
  std::vector<std::string> dropped_constraints;
  bool ignores_missing = false;
  std::optional<SqlName> new_name;
};

struct Removal {
  Object::Form form = Object::Form::kTable;
  std::vector<SqlName> names;
  bool ignores_missing = false;
};

struct SchemaChange {
  std::string name;
  bool is_dropped = false;
  bool ignores_missing = false;
};

struct Truncation {
  SqlName table;
};

struct IdentityInsert {
  SqlName table;
  bool is_on = false;
};

struct Argument {
  std::string name;  ///< Empty if it goes by its position.
  Expression value;
  bool is_output = false;
};

/// `EXEC (text)` is a call of sp_executesql.
struct Execution {
  SqlName procedure;
  std::string procedure_variable;
  std::vector<Argument> arguments;
  std::string status_variable;
};

struct Branch {
  Expression condition;
  Statements then;
  Statements otherwise;
};

struct Loop {
  Expression condition;
  Statements body;
};

struct Attempt {
  Statements body;
  Statements handler;
};

/// A statement that is a keyword and some values.
struct Command {
  enum class Form : std::uint8_t {
    kPrint,
    kRaiseError,
    kThrow,
    kReturn,
    kBreak,
    kContinue,
    kWait,
    kBegin,
    kCommit,
    kRollback,
  };

  Form form = Form::kPrint;
  std::vector<Expression> values;
};

struct Statement {
  /// SET and DECLARE assign by a Query. A statement that has no effect here is an empty block.
  std::variant<Statements, Query, Modification, Creation, Alteration, Removal, SchemaChange,
               Truncation, IdentityInsert, Execution, Branch, Loop, Attempt, Command>
      what;
  int line = 1;
};

}  // namespace haul::tsql
