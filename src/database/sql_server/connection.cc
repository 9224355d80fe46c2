#include "database/sql_server/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "database/odbc/results.h"
#include "database/query.h"
#include "database/sql_server/dialect.h"
#include "database/sql_server/procedures.h"
#include "database/sql_server/table_loader.h"
#include "database/sql_server/value_limits.h"

namespace haul::sql_server {
namespace {

class TdsConnection final : public Connection {
 public:
  TdsConnection(std::shared_ptr<odbc::Link> link, const BulkDriver& bulk, const Dialect& dialect)
      : link_(std::move(link)), bulk_(bulk), dialect_(dialect) {}

  Result<> SetUp() {
    // A freetds.conf may have set a lower TEXTSIZE, at which the server cuts long values.
    const std::vector<TextRow> rows =
        HAUL_TRY(QueryTexts(*this, "SET TEXTSIZE 2147483647; SELECT @@VERSION"));
    is_babelfish_ = !rows.empty() && rows[0][0].value_or("").starts_with("Babelfish");
    return {};
  }

  [[nodiscard]] const Dialect& dialect() const override { return dialect_; }

  Result<std::unique_ptr<Results>> Run(const std::string& sql) override {
    has_savepoint_ = has_savepoint_ || sql == dialect_.savepoint;
    return odbc::StatementResults::Of(*link_, sql);
  }

  Result<std::unique_ptr<Results>> RunScript(const std::string& sql,
                                             const Parameters& parameters) override {
    known_.clear();
    return RunWithParameters(*link_, sql, parameters);
  }

  Result<std::unique_ptr<Results>> Call(const SqlName& procedure,
                                        const Parameters& parameters) override {
    known_.clear();
    return CallProcedure(*link_, procedure, parameters);
  }

  Result<std::optional<SqlTable>> Describe(const SqlName& table) override {
    return Remember(table, HAUL_TRY(FindTable(*this, table)));
  }

  Result<std::optional<SqlTable>> DescribeType(const SqlName& type) override {
    return Remember(type, HAUL_TRY(FindTableType(*this, type)));
  }

  Result<std::unique_ptr<Loader>> Load(const LoadTarget& target) override {
    const bool is_call = target.procedure != nullptr;
    const SqlName& name = is_call ? target.procedure->table_type : target.table;
    const std::string key = dialect_.Quoted(name);
    if (!known_.contains(key) && !HAUL_TRY(is_call ? DescribeType(name) : Describe(name))) {
      return Fail(SqlError("42S02", fmt::format("there is no {}", Quote(name.Plain()))));
    }
    const CatalogTable& table = known_.at(key);
    if (is_call) {
      return WithinLimits(HAUL_TRY(LoadThroughProcedure(*link_, target, table.table.columns)),
                          target.columns, table);
    }
    const LoadTools tools{.connection = *this, .link = *link_, .bulk = bulk_};
    const bool may_go_straight = HAUL_TRY(MayGoStraightInto(table));
    return WithinLimits(HAUL_TRY(LoadTable(tools, target, table, may_go_straight)), target.columns,
                        table);
  }

  Result<> Begin(Isolation isolation, const std::string& /*snapshot*/) override {
    constexpr std::array kLevels = {
        "", "READ UNCOMMITTED", "READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE", "SNAPSHOT"};
    // A pool has only the level that its database is set to.
    if (isolation != Isolation::kDefault && &dialect_ != &SqlPoolDialect()) {
      HAUL_TRY(Do(fmt::format("SET TRANSACTION ISOLATION LEVEL {}",
                              kLevels.at(std::to_underlying(isolation)))));
    }
    has_savepoint_ = false;
    return Do("BEGIN TRANSACTION");
  }

  // The first fails if the server has rolled back. Only the outermost commits, and a user's script
  // may have begun more.
  Result<> Commit() override {
    return Do("COMMIT TRANSACTION; WHILE @@TRANCOUNT > 0 COMMIT TRANSACTION");
  }

  Result<> Rollback() override {
    known_.clear();
    return Do("IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION");
  }

  Result<bool> IsInTransaction() override {
    return HAUL_TRY(QueryInteger(*this, "SELECT @@TRANCOUNT")) > 0;
  }

  Result<std::vector<Partition>> Partitions(const SqlName& table) override {
    return FindPartitions(*this, table);
  }

  void Interrupt() override { link_->Interrupt(); }

 private:
  Result<> Do(std::string_view sql) {
    std::ignore = HAUL_TRY(Execute(*this, sql));
    return {};
  }

  std::optional<SqlTable> Remember(const SqlName& name, std::optional<CatalogTable> found) {
    const std::string key = dialect_.Quoted(name);
    known_.erase(key);
    if (!found) return std::nullopt;
    return known_.emplace(key, *std::move(found)).first->second.table;
  }

  /// Babelfish's bulk copy fires no trigger, checks no foreign key, pads no value, and cannot fail
  /// without ending the transaction.
  Result<bool> MayGoStraightInto(const CatalogTable& table) {
    if (!is_babelfish_) return true;
    if (has_savepoint_ || std::ranges::any_of(table.table.columns, &SqlColumn::is_padded))
      return false;
    return IsTemporary(table.name) || !HAUL_TRY(HasTriggersOrForeignKeys(*this, table.name));
  }

  std::shared_ptr<odbc::Link> link_;
  BulkDriver bulk_;
  const Dialect& dialect_;
  bool is_babelfish_ = false;
  bool has_savepoint_ = false;

  // Finding a bad row takes many loads of one table.
  std::map<std::string, CatalogTable> known_;
};

}  // namespace

Result<std::unique_ptr<Connection>> Connect(const odbc::Login& login, const BulkDriver& bulk,
                                            const Dialect& dialect,
                                            const Cancellation& cancellation) {
  auto connection = std::make_unique<TdsConnection>(HAUL_TRY(odbc::Link::Open(login, cancellation)),
                                                    bulk, dialect);
  HAUL_TRY(connection->SetUp());
  return connection;
}

}  // namespace haul::sql_server
