#include "database/odbc/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "database/odbc/array_loader.h"
#include "database/odbc/results.h"
#include "database/odbc/servers.h"
#include "database/query.h"

namespace haul::odbc {
namespace {

/// ODBC's own states for a table that is not there, and those of PostgreSQL and Db2.
constexpr std::array<std::string_view, 5> kNoSuchTable = {"42S02", "S0002", "42P01", "3F000",
                                                          "42704"};

class PlainConnection final : public Connection {
 public:
  PlainConnection(std::shared_ptr<Link> link, const Dialect& dialect)
      : link_(std::move(link)), dialect_(dialect) {}

  [[nodiscard]] const Dialect& dialect() const override { return dialect_; }

  Result<std::unique_ptr<Results>> Run(const std::string& sql) override {
    return StatementResults::Of(*link_, sql);
  }

  Result<std::unique_ptr<Results>> RunScript(const std::string& sql,
                                             const Parameters& parameters) override {
    // A driver may append to it, and its last line may be a comment.
    return StatementResults::Of(*link_, sql.contains("--") ? sql + '\n' : sql, parameters);
  }

  Result<std::unique_ptr<Results>> Call(const SqlName& procedure,
                                        const Parameters& parameters) override {
    if (parameters.size() > 1) {
      return Fail({.fault = Fault::kUnsupported,
                   .code = "SqlOperationFailed",
                   .message = "ODBC passes parameters by position, and these have only names",
                   .remedy = "Call the procedure in a query or a Script activity."});
    }
    return RunScript(
        fmt::format("{{call {}({})}}", dialect_.Quoted(procedure), Placeholders(parameters.size())),
        parameters);
  }

  Result<std::optional<SqlTable>> Describe(const SqlName& name) override {
    SqlTable table{.rolls_back = HasTransactions()};
    {
      StatementResults results(*link_);
      Statement& statement = results.statement();
      const Result<> selected =
          statement.Execute(fmt::format("SELECT * FROM {} WHERE 1 = 0", dialect_.Quoted(name)));
      if (!selected && std::ranges::contains(kNoSuchTable, statement.state())) return std::nullopt;
      HAUL_TRY(selected);
      if (const SqlColumns* columns = HAUL_TRY(results.NextResult())) table.columns = *columns;
      HAUL_TRY(Drain(results));
    }
    // A result does not tell. The server will, if a column that it needs gets no value.
    for (SqlColumn& column : table.columns) column.has_default = true;
    // Not every driver knows of keys.
    table.primary_key = PrimaryKeyOf(name).value_or(std::vector<std::string>());
    if (!table.primary_key.empty()) table.unique_keys = {table.primary_key};
    return table;
  }

  Result<std::unique_ptr<Loader>> Load(const LoadTarget& target) override {
    return std::make_unique<InsertLoader>(*link_, dialect_, target);
  }

  Result<> Begin(Isolation isolation, const std::string& /*snapshot*/) override {
    if (!HasTransactions()) return {};
    if (isolation != Isolation::kDefault) {
      constexpr std::array<SQLUINTEGER, 6> kLevels = {0,
                                                      SQL_TXN_READ_UNCOMMITTED,
                                                      SQL_TXN_READ_COMMITTED,
                                                      SQL_TXN_REPEATABLE_READ,
                                                      SQL_TXN_SERIALIZABLE,
                                                      SQL_TXN_SERIALIZABLE};
      // The weakest that it has of those that are strict enough. Without one, its default.
      const SQLUINTEGER enough = Info<SQLUINTEGER>(SQL_TXN_ISOLATION_OPTION) &
                                 -kLevels.at(std::to_underlying(isolation)) & 15U;
      if (enough != 0) HAUL_TRY(Set(SQL_ATTR_TXN_ISOLATION, enough & -enough));
    }
    HAUL_TRY(Set(SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_OFF));
    is_in_transaction_ = true;
    return {};
  }

  Result<> Commit() override { return End(SQL_COMMIT); }
  Result<> Rollback() override { return End(SQL_ROLLBACK); }
  void Interrupt() override { link_->Interrupt(); }

 private:
  template <typename Number>
  [[nodiscard]] Number Info(SQLUSMALLINT key) const {
    Number value = 0;
    SQLGetInfoW(link_->handle().get(), key, &value, sizeof value, nullptr);
    return value;
  }

  [[nodiscard]] bool HasTransactions() const {
    return Info<SQLUSMALLINT>(SQL_TXN_CAPABLE) != SQL_TC_NONE;
  }

  Result<> Set(SQLINTEGER attribute, SQLUINTEGER value) {
    return link_->Check(
        SQLSetConnectAttrW(link_->handle().get(), attribute, Attribute(value), SQL_IS_UINTEGER));
  }

  Result<> End(SQLSMALLINT how) {
    if (!is_in_transaction_) return {};
    HAUL_TRY(link_->Check(SQLEndTran(SQL_HANDLE_DBC, link_->handle().get(), how)));
    is_in_transaction_ = false;
    return Set(SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_ON);
  }

  Result<std::vector<std::string>> PrimaryKeyOf(const SqlName& table) {
    StatementResults results(*link_);
    std::array parts = {Utf16Of(table.catalog), Utf16Of(table.schema), Utf16Of(table.name)};
    const auto part = [&](std::size_t i) {
      return parts.at(i).empty() ? nullptr : Wide(parts.at(i));
    };
    HAUL_TRY(results.statement().Check(SQLPrimaryKeysW(results.statement().get(), part(0), SQL_NTS,
                                                       part(1), SQL_NTS, part(2), SQL_NTS)));
    constexpr std::size_t kSchema = 1;
    constexpr std::size_t kColumnName = 3;
    const std::vector<TextRow> rows = HAUL_TRY(ReadTexts(results));
    std::vector<std::string> key;
    for (const TextRow& row : rows) {
      // Without a schema, tables of that name in several may answer.
      if (row.at(kSchema) != rows[0].at(kSchema)) return {};
      key.push_back(row.at(kColumnName).value_or(""));
    }
    return key;
  }

  std::shared_ptr<Link> link_;
  const Dialect& dialect_;
  bool is_in_transaction_ = false;
};

}  // namespace

Result<std::unique_ptr<Connection>> Connect(const Login& login, const Cancellation& cancellation) {
  std::shared_ptr<Link> link = HAUL_TRY(Link::Open(login, cancellation));
  const Dialect* dialect = HAUL_TRY(AdaptToServer(*link));
  return std::make_unique<PlainConnection>(std::move(link), *dialect);
}

}  // namespace haul::odbc
