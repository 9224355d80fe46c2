#include "database/mysql/connection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "database/mysql/catalog.h"
#include "database/mysql/dialect.h"
#include "database/mysql/loader.h"
#include "database/mysql/results.h"
#include "database/query.h"

namespace haul {
namespace {

std::string VariableOf(std::string_view name) { return '@' + MySqlDialect().Quoted(name); }

std::string ValueOf(const Parameter& parameter) {
  if (!parameter.value) return "NULL";
  const std::string& value = *parameter.value;
  const bool is_numeral = parameter.kind <= Kind::kDecimal && !value.empty() &&
                          value.find_first_not_of("0123456789.+-eE") == std::string::npos;
  if (is_numeral) return value;
  const std::string literal = MySqlDialect().Literal(value);
  return parameter.kind == Kind::kBytes ? fmt::format("FROM_BASE64({})", literal) : literal;
}

std::string_view LevelOf(Isolation isolation) {
  switch (isolation) {
    case Isolation::kReadUncommitted:
      return "READ UNCOMMITTED";
    case Isolation::kReadCommitted:
      return "READ COMMITTED";
    case Isolation::kSerializable:
      return "SERIALIZABLE";
    default:
      return "REPEATABLE READ";
  }
}

class MySqlConnection final : public Connection {
 public:
  MySqlConnection(const MySqlLogin& login, const MySqlReading& reading)
      : session_(login), reading_(reading) {}

  Result<> Open() { return session_.Open(); }

  [[nodiscard]] const Dialect& dialect() const override { return MySqlDialect(); }

  Result<std::unique_ptr<Results>> Run(const std::string& sql) override {
    return RunOnMySql(session_, MySqlAuthor::kHaul, sql, reading_);
  }

  Result<std::unique_ptr<Results>> RunScript(const std::string& sql,
                                             const Parameters& parameters) override {
    Parameters outputs;
    for (const Parameter& parameter : parameters) {
      HAUL_TRY(session_.Execute(
          fmt::format("SET {} = {}", VariableOf(parameter.name), ValueOf(parameter))));
      if (parameter.is_output) outputs.push_back(parameter);
    }
    return RunOnMySql(session_, MySqlAuthor::kUser, sql, reading_,
                      [this, outputs] { return WithTheirValues(outputs); });
  }

  Result<std::unique_ptr<Results>> Call(const SqlName& procedure,
                                        const Parameters& parameters) override {
    std::vector<std::string> arguments = HAUL_TRY(MySqlArguments(*this, procedure, parameters));
    for (std::string& argument : arguments) argument = VariableOf(argument);
    return RunScript(
        fmt::format("CALL {}({})", dialect().Quoted(procedure), fmt::join(arguments, ", ")),
        parameters);
  }

  Result<std::optional<SqlTable>> Describe(const SqlName& table) override {
    return DescribeMySqlTable(*this, table, reading_);
  }

  Result<std::vector<Partition>> Partitions(const SqlName& table) override {
    return MySqlPartitions(*this, table);
  }

  Result<std::unique_ptr<Loader>> Load(const LoadTarget& target) override {
    return LoadMySql(session_, target);
  }

  Result<> Begin(Isolation isolation, const std::string& /*snapshot*/) override {
    if (isolation != Isolation::kDefault) {
      HAUL_TRY(
          session_.Execute(fmt::format("SET TRANSACTION ISOLATION LEVEL {}", LevelOf(isolation))));
    }
    return session_.Execute("START TRANSACTION");
  }

  Result<> Commit() override { return session_.Execute("COMMIT"); }
  Result<> Rollback() override { return session_.Execute("ROLLBACK"); }
  void Interrupt() override { session_.Interrupt(); }

  Result<bool> IsInTransaction() override {
    HAUL_TRY(session_.Execute("DO 0"));  // An error does not bring the server's status.
    const MYSQL* handle = HAUL_TRY(session_.For(MySqlAuthor::kHaul));
    return (handle->server_status & SERVER_STATUS_IN_TRANS) != 0;
  }

 private:
  Result<Parameters> WithTheirValues(Parameters outputs) {
    for (Parameter& output : outputs) {
      const std::string query = "SELECT " + VariableOf(output.name);
      output.value = HAUL_TRY(QueryTexts(*this, query)).at(0).at(0);
    }
    return outputs;
  }

  MySqlSession session_;
  MySqlReading reading_;
};

}  // namespace

Result<std::unique_ptr<Connection>> ConnectToMySql(const MySqlLogin& login,
                                                   const MySqlReading& reading) {
  auto connection = std::make_unique<MySqlConnection>(login, reading);
  HAUL_TRY(connection->Open());
  return connection;
}

}  // namespace haul
