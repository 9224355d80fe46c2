#include "database/sql_server/procedures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "database/load/columns.h"
#include "database/odbc/array_loader.h"
#include "database/odbc/results.h"
#include "database/sql_server/dialect.h"

namespace haul::sql_server {
namespace {

constexpr std::size_t kRowsPerCall = 10'000;
constexpr std::size_t kBytesPerCall = 128 << 20;

/// A variable's name cannot be quoted.
Result<std::string> VariableFor(std::string_view name) {
  Consume(name, "@");
  const auto is_allowed = [](char c) {
    return IsLetter(c) || IsDigit(c) || std::string_view("_@#$").contains(c) || (c & 0x80) != 0;
  };
  if (!name.empty() && std::ranges::all_of(name, is_allowed)) return fmt::format("@{}", name);
  return Fail({.fault = Fault::kBadDefinition,
               .code = "BadRequest",
               .message = fmt::format("{} cannot be the name of a parameter", Quote(name))});
}

std::string DeclaredType(const Parameter& parameter) {
  const Type type = odbc::TypeOf(parameter);
  const bool is_short = !parameter.is_output && parameter.value.value_or("").size() <= 4000;
  if (type.kind == Kind::kString && is_short) return "nvarchar(4000)";
  const auto& types = SqlServerDialect().types;
  return fmt::format(fmt::runtime(types.at(types.contains(type.kind) ? type.kind : Kind::kString)),
                     fmt::arg("precision", type.precision), fmt::arg("scale", type.scale));
}

/// A call of sp_executesql. FreeTDS gives outputs, and takes a table, only in `{call}`, where
/// parameters have no names.
class NamedCall {
 public:
  static Result<NamedCall> With(const Parameters& parameters) {
    NamedCall call;
    for (const Parameter& parameter : parameters) {
      HAUL_TRY(call.Declare(parameter.name, DeclaredType(parameter), parameter.is_output));
    }
    call.values_ = parameters;
    return call;
  }

  /// Its value is the caller's to bind, after those of Arguments().
  Result<> Declare(std::string_view name, std::string_view type, bool is_output = false) {
    const std::string variable = HAUL_TRY(VariableFor(name));
    const std::string_view output = is_output ? " OUTPUT" : "";
    declarations_.push_back(fmt::format("{} {}{}", variable, type, output));
    assignments_.push_back(fmt::format("{0} = {0}{1}", variable, output));
    return {};
  }

  /// The statement that passes all the parameters on.
  [[nodiscard]] std::string Exec(const SqlName& procedure) const {
    return fmt::format("EXEC {} {}", SqlServerDialect().Quoted(procedure),
                       fmt::join(assignments_, ", "));
  }

  [[nodiscard]] std::string Text() const {
    return fmt::format("{{call sp_executesql({})}}", odbc::Placeholders(2 + declarations_.size()));
  }

  [[nodiscard]] Parameters Arguments(const std::string& sql) const {
    Parameters all = {{.value = sql}, {.value = fmt::to_string(fmt::join(declarations_, ", "))}};
    all.append_range(values_);
    return all;
  }

  Result<std::unique_ptr<Results>> Run(odbc::Link& link, const std::string& sql) const {
    if (values_.empty()) return odbc::StatementResults::Of(link, sql);
    return odbc::StatementResults::Of(link, Text(), Arguments(sql));
  }

 private:
  std::vector<std::string> declarations_;
  std::vector<std::string> assignments_;
  Parameters values_;
};

class ProcedureLoader final : public odbc::ArrayLoader {
 public:
  ProcedureLoader(odbc::Link& link, const LoadTarget& target, const SqlColumns& all,
                  std::string call, odbc::Arguments arguments)
      : ArrayLoader(
            all, target.batch_rows > 0 ? static_cast<std::size_t>(target.batch_rows) : kRowsPerCall,
            kBytesPerCall),
        link_(link),
        call_(std::move(call)),
        arguments_(std::move(arguments)),
        type_(target.procedure->table_type) {
    for (const SqlColumn& column : all) sources_.push_back(FindColumn(target.columns, column.name));
  }

  Result<> Add(const Batch& batch) override {
    ConstantColumn nulls(std::nullopt);
    Batch whole{.rows = batch.rows};
    const Column none = nulls.View(batch.rows);
    for (const auto& source : sources_)
      whole.columns.push_back(source ? batch.columns[*source] : none);
    return ArrayLoader::Add(whole);
  }

 protected:
  Result<> Send(std::size_t rows) override {
    odbc::Statement statement(link_);
    HAUL_TRY(arguments_.Bind(statement));
    const auto number = static_cast<SQLUSMALLINT>(arguments_.size() + 1);
    // FreeTDS takes the schema with the name, and Microsoft's driver in a field of its own.
    const bool is_freetds = link_.is_freetds();
    std::u16string name = odbc::Utf16Of(is_freetds ? type_.Plain() : type_.name);
    auto count = static_cast<SQLLEN>(rows);
    HAUL_TRY(
        statement.Check(SQLBindParameter(statement.get(), number, SQL_PARAM_INPUT, SQL_C_DEFAULT,
                                         SQL_SS_TABLE, rows, 0, name.data(), SQL_NTS, &count)));
    if (!is_freetds && !type_.schema.empty()) HAUL_TRY(SetSchema(statement, number));
    HAUL_TRY(Focus(statement, number));
    HAUL_TRY(BindArrays(statement));
    HAUL_TRY(Focus(statement, 0));
    HAUL_TRY(statement.Execute(call_));
    return statement.SkipResults();
  }

 private:
  Result<> SetSchema(odbc::Statement& statement, SQLUSMALLINT number) const {
    constexpr SQLSMALLINT kSchemaName = 1226;  // SQL_CA_SS_SCHEMA_NAME
    SQLHDESC parameters = SQL_NULL_HDESC;
    SQLGetStmtAttrW(statement.get(), SQL_ATTR_IMP_PARAM_DESC, static_cast<void*>(&parameters), 0,
                    nullptr);
    std::u16string schema = odbc::Utf16Of(type_.schema);
    return statement.Check(SQLSetDescFieldW(parameters, static_cast<SQLSMALLINT>(number),
                                            kSchemaName, schema.data(),
                                            static_cast<SQLINTEGER>(2 * schema.size())));
  }

  /// While a table parameter has the focus, what is bound are its columns.
  static Result<> Focus(odbc::Statement& statement, SQLUSMALLINT number) {
    return statement.Check(SQLSetStmtAttrW(statement.get(), SQL_SOPT_SS_PARAM_FOCUS,
                                           odbc::Attribute(number), SQL_IS_INTEGER));
  }

  odbc::Link& link_;
  std::string call_;
  odbc::Arguments arguments_;
  SqlName type_;
  std::vector<std::optional<std::size_t>> sources_;  // Of each column of the type, in a batch.
};

}  // namespace

Result<std::unique_ptr<Results>> RunWithParameters(odbc::Link& link, const std::string& sql,
                                                   const Parameters& parameters) {
  return HAUL_TRY(NamedCall::With(parameters)).Run(link, sql);
}

Result<std::unique_ptr<Results>> CallProcedure(odbc::Link& link, const SqlName& procedure,
                                               const Parameters& parameters) {
  const NamedCall call = HAUL_TRY(NamedCall::With(parameters));
  return call.Run(link, call.Exec(procedure));
}

Result<std::unique_ptr<Loader>> LoadThroughProcedure(odbc::Link& link, const LoadTarget& target,
                                                     const SqlColumns& all) {
  const RowProcedure& procedure = *target.procedure;
  NamedCall call = HAUL_TRY(NamedCall::With(procedure.others));
  HAUL_TRY(call.Declare(procedure.parameter,
                        SqlServerDialect().Quoted(procedure.table_type) + " READONLY"));
  odbc::Arguments arguments =
      HAUL_TRY(odbc::Arguments::From(call.Arguments(call.Exec(procedure.name))));
  return std::make_unique<ProcedureLoader>(link, target, all, call.Text(), std::move(arguments));
}

}  // namespace haul::sql_server
