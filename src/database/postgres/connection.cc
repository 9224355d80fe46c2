#include "database/postgres/connection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "database/lexer.h"
#include "database/postgres/loader.h"
#include "database/postgres/results.h"
#include "database/postgres/script.h"
#include "database/query.h"

namespace haul {
namespace {

constexpr std::string_view kColumnsQuery = R"(
SELECT format_type(a.atttypid, a.atttypmod), a.attnotnull, a.atthasdef, a.attidentity <> '',
       a.attgenerated <> '', nullif(a.attcollation, 0)::regcollation::text,
       array_position(k.conkey, a.attnum)
FROM pg_attribute a LEFT JOIN pg_constraint k ON k.conrelid = a.attrelid AND k.contype = 'p'
WHERE a.attrelid = to_regclass({}) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum)";

constexpr std::string_view kPartitionsQuery = R"(
SELECT c.relname, c.oid::regclass::text FROM pg_inherits i JOIN pg_class c ON c.oid = i.inhrelid
WHERE i.inhparent = to_regclass({}) AND c.relispartition ORDER BY 1)";

/// Several statements are one transaction, as the server makes them if they come in one message.
bool WantsTransaction(const std::vector<PgStatement>& statements) {
  return statements.size() > 1 &&
         std::ranges::none_of(statements, [](const PgStatement& statement) {
           const std::vector<Lexeme> words = Lex(statement.sql, PostgresDialect());
           return words[0].Is({"BEGIN", "START", "COMMIT", "END", "ROLLBACK", "CALL", "VACUUM"}) ||
                  HasWord(words, {"CONCURRENTLY"});
         });
}

class PgConnection final : public Connection {
 public:
  explicit PgConnection(std::unique_ptr<PgClient> client) : client_(std::move(client)) {}

  [[nodiscard]] const Dialect& dialect() const override { return PostgresDialect(); }

  Result<std::unique_ptr<Results>> Run(const std::string& sql) override {
    return NewPgResults(*client_, {{.sql = sql}});
  }

  Result<std::unique_ptr<Results>> RunScript(const std::string& sql,
                                             const Parameters& parameters) override {
    std::vector<PgStatement> statements = SplitScript(sql, parameters);
    if (!HAUL_TRY(IsInTransaction()) && WantsTransaction(statements)) {
      statements.insert(statements.begin(), {.sql = "BEGIN"});
      statements.push_back({.sql = "COMMIT"});
    }
    return NewPgResults(*client_, std::move(statements));
  }

  Result<std::unique_ptr<Results>> Call(const SqlName& procedure,
                                        const Parameters& parameters) override {
    std::vector<std::string> arguments;
    for (const Parameter& parameter : parameters) {
      arguments.push_back(dialect().Quoted(parameter.name) + " => " +
                          Placeholder(parameter, arguments.size() + 1));
    }
    const std::string sql =
        fmt::format("CALL {}({})", dialect().Quoted(procedure), fmt::join(arguments, ", "));
    return NewPgResults(*client_, {{.sql = sql, .parameters = parameters}});
  }

  Result<std::optional<SqlTable>> Describe(const SqlName& name) override {
    const std::vector<TextRow> rows = HAUL_TRY(AskAbout(name, kColumnsQuery));
    if (rows.empty()) return std::nullopt;
    // This sees through domains to their types.
    const std::vector<PgColumn> typed =
        HAUL_TRY(client_->ColumnsOf({.sql = "TABLE " + dialect().Quoted(name)}));
    SqlTable table;
    for (std::size_t i = 0; i < std::min(rows.size(), typed.size()); ++i) {
      const TextRow& row = rows[i];
      SqlColumn& column = table.columns.emplace_back(PgCodec::For(typed[i].type, true).column);
      column.name = typed[i].name;
      column.declared = row[0].value_or("");
      column.is_nullable = IntegerOf(row[1]) == 0;
      column.has_default = IntegerOf(row[2]) != 0;
      column.is_identity = IntegerOf(row[3]) != 0;
      column.is_computed = IntegerOf(row[4]) != 0;
      if (const std::string collation = row[5].value_or(""); !collation.empty())
        column.collation = "COLLATE " + collation;
      if (const auto place = static_cast<std::size_t>(IntegerOf(row[6])); place > 0) {
        table.primary_key.resize(std::max(table.primary_key.size(), place));
        table.primary_key[place - 1] = column.name;
      }
    }
    return table;
  }

  Result<std::unique_ptr<Loader>> Load(const LoadTarget& target) override {
    return NewPgLoader(*client_, target);
  }

  Result<> Begin(Isolation isolation, const std::string& snapshot) override {
    constexpr std::array kLevels = {"",
                                    "READ UNCOMMITTED",
                                    "READ COMMITTED",
                                    "REPEATABLE READ",
                                    "SERIALIZABLE",
                                    "REPEATABLE READ"};
    if (!snapshot.empty()) isolation = std::max(isolation, Isolation::kRepeatableRead);
    isolation_ = isolation;
    HAUL_TRY(Do(
        isolation == Isolation::kDefault
            ? "BEGIN"
            : fmt::format("BEGIN ISOLATION LEVEL {}", kLevels.at(std::to_underlying(isolation)))));
    return snapshot.empty() ? Result<>()
                            : Do("SET TRANSACTION SNAPSHOT " + dialect().Literal(snapshot));
  }

  Result<> Commit() override {
    // COMMIT would roll such a transaction back, and succeed.
    if (PQtransactionStatus(client_->get()) == PQTRANS_INERROR) {
      return Fail(SqlError("25P02", "the transaction has failed"));
    }
    return Do("COMMIT");
  }

  Result<> Rollback() override { return Do("ROLLBACK"); }
  void Interrupt() override { client_->Interrupt(); }

  Result<bool> IsInTransaction() override {
    return PQtransactionStatus(client_->get()) != PQTRANS_IDLE;
  }

  Result<std::string> ShareSnapshot() override {
    if (isolation_ < Isolation::kRepeatableRead)
      HAUL_TRY(Do("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"));
    return HAUL_TRY(QueryTexts(*this, "SELECT pg_export_snapshot()")).at(0)[0].value_or("");
  }

  Result<std::vector<Partition>> Partitions(const SqlName& table) override {
    std::vector<Partition> partitions;
    for (const TextRow& row : HAUL_TRY(AskAbout(table, kPartitionsQuery))) {
      partitions.push_back({.name = row[0].value_or(""), .from = row[1].value_or("")});
    }
    return partitions;
  }

 private:
  Result<> Do(std::string sql) {
    HAUL_TRY(client_->Execute({.sql = std::move(sql)}));
    return {};
  }

  Result<std::vector<TextRow>> AskAbout(const SqlName& table, std::string_view query) {
    return QueryTexts(*this,
                      fmt::format(fmt::runtime(query), dialect().Literal(dialect().Quoted(table))));
  }

  std::unique_ptr<PgClient> client_;
  Isolation isolation_ = Isolation::kDefault;
};

}  // namespace

std::unique_ptr<Connection> NewPgConnection(std::unique_ptr<PgClient> client) {
  return std::make_unique<PgConnection>(std::move(client));
}

}  // namespace haul
