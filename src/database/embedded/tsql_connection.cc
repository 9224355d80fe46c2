#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/embedded/embedded_connection.h"
#include "database/embedded/interpreter.h"
#include "database/embedded/loader.h"
#include "database/sql_server/dialect.h"
#include "database/tsql/duck_text.h"
#include "database/tsql/errors.h"
#include "database/tsql/parser.h"

namespace haul::embedded {
namespace {

using tsql::Attribute;
using tsql::Object;

tsql::Argument ArgumentFor(const std::string& name, bool is_output) {
  return {.name = '@' + name,
          .value = {.form = tsql::Expression::Form::kVariable, .text = '@' + name},
          .is_output = is_output};
}

tsql::Execution CallOf(const SqlName& procedure, const Parameters& parameters) {
  tsql::Execution call{.procedure = procedure};
  for (const Parameter& parameter : parameters)
    call.arguments.push_back(ArgumentFor(parameter.name, parameter.is_output));
  return call;
}

std::vector<tsql::Script> ScriptOf(tsql::Execution call) {
  return {{.statements = {{.what = std::move(call)}}}};
}

/// Whether the rows need nothing done to them on their way into the table.
bool GoStraight(const SqlColumns& columns, const Object& table) {
  auto stored = table.columns |
                std::views::filter([](const Attribute& column) { return column.formula.empty(); });
  return !table.is_foreign &&
         std::ranges::equal(columns, stored, [](const SqlColumn& given, const Attribute& column) {
           return given.name == column.name && !column.type.is_padded();
         });
}

class Tsql final : public EmbeddedConnection {
 public:
  explicit Tsql(std::unique_ptr<Session> opened)
      : EmbeddedConnection(std::move(opened)), interpreter_(session()) {}

  [[nodiscard]] const Dialect& dialect() const override { return TsqlDialect(); }

  Result<std::unique_ptr<Results>> Run(const std::string& sql) override {
    return RunScript(sql, {});
  }

  Result<std::unique_ptr<Results>> RunScript(const std::string& sql,
                                             const Parameters& parameters) override {
    NextCall();
    return interpreter_.Run(HAUL_TRY(tsql::ParseScripts(sql)), parameters);
  }

  Result<std::unique_ptr<Results>> Call(const SqlName& procedure,
                                        const Parameters& parameters) override {
    NextCall();
    return interpreter_.Run(ScriptOf(CallOf(procedure, parameters)), parameters);
  }

  Result<std::optional<SqlTable>> Describe(const SqlName& table) override {
    return DescribeAny(table, false);
  }
  Result<std::optional<SqlTable>> DescribeType(const SqlName& type) override {
    return DescribeAny(type, true);
  }

  Result<std::unique_ptr<Loader>> Load(const LoadTarget& target) override {
    return StartLoad(NextCall(), [&] {
      return target.procedure != nullptr ? PlanCalls(target) : Plan(target.table, target.columns);
    });
  }

 private:
  Result<std::optional<SqlTable>> DescribeAny(const SqlName& name, bool is_type) {
    NextCall();
    const Object* object = HAUL_TRY(interpreter_.Look())->catalog->Find(name, is_type);
    if (object == nullptr || object->form == Object::Form::kProcedure) return std::nullopt;
    return Described(*object);
  }

  Result<LoadPlan> Plan(const SqlName& name, const SqlColumns& columns) {
    const tsql::Surroundings* here = HAUL_TRY(interpreter_.Look());
    const Object* found = here->catalog->Find(name);
    if (found == nullptr) return tsql::Absent(name.Plain());
    if (found->form != Object::Form::kTable)
      return tsql::Refusal("a load into the view " + Quote(name.Plain()));
    const std::string rows = tsql::DuckName(kGivenRows);
    LoadPlan plan{.columns = columns,
                  .insert = fmt::format("INSERT INTO {} FROM {}", found->Stored(), rows)};
    plan.step = [this, table = *found]() -> Result<> {
      return HAUL_TRY(interpreter_.NewDefiner()).CheckRows(table);
    };
    if (GoStraight(columns, *found)) return plan;
    std::vector<tsql::NamedTerm> values;
    for (const SqlColumn& given : columns) {
      const Attribute* column = found->Find(given.name);
      if (column == nullptr) return tsql::Absent(given.name);
      values.push_back(
          {.name = given.name,
           .term = Typed(fmt::format("col{}", values.size() + 1), column->type.Varying())});
    }
    tsql::Translator translator(*here);
    plan.insert = HAUL_TRY(InsertSql(translator, *found, values, rows));
    return plan;
  }

  /// Loads a table variable, and calls the procedure with it after each batch.
  Result<LoadPlan> PlanCalls(const LoadTarget& target) {
    const RowProcedure& procedure = *target.procedure;
    const std::string table = HAUL_TRY(
        interpreter_.MakeTableVariable({.name = "@rows", .table_type = procedure.table_type}));
    LoadPlan plan = HAUL_TRY(Plan({.name = table}, target.columns));
    tsql::Execution call = CallOf(procedure.name, procedure.others);
    call.arguments.push_back(ArgumentFor(procedure.parameter, false));
    plan.step_rows = target.batch_rows;
    plan.step = [this, table, procedure, script = ScriptOf(std::move(call)),
                 check = plan.step]() -> Result<> {
      HAUL_TRY(check());
      const int depth = session().depth();
      std::ignore = HAUL_TRY(Drain(*HAUL_TRY(interpreter_.Run(
          script, procedure.others, {{ToLower('@' + procedure.parameter), {.table = table}}}))));
      if (session().depth() != depth)
        return tsql::Mistake("the procedure has begun or ended a transaction that is not its own");
      std::ignore = HAUL_TRY(session().Execute("DELETE FROM " + tsql::DuckTable("", table)));
      return {};
    };
    return plan;
  }

  Interpreter interpreter_;
};

}  // namespace

std::unique_ptr<EmbeddedConnection> TsqlConnection(std::unique_ptr<Session> session) {
  return std::make_unique<Tsql>(std::move(session));
}

const Dialect& TsqlDialect() {
  static const Dialect kDialect = [] {
    Dialect local = SqlServerDialect();
    local.savepoint = local.undo_savepoint = "";
    return local;
  }();
  return kDialect;
}

}  // namespace haul::embedded
