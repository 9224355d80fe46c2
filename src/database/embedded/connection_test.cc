#include <fmt/format.h>
#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <ranges>
#include <thread>

#include "base/testing.h"
#include "database/connector.h"
#include "database/query.h"
#include "database/recast.h"

namespace haul {
namespace {

using Rows = std::vector<TextRow>;

class EmbeddedTest : public testing::TestWithParam<Engine> {
 protected:
  [[nodiscard]] Result<std::unique_ptr<Connection>> Connect() const {
    return EmbeddedDatabase(folder.path() / "sales.duckdb", folder.path() / "sales.sql", GetParam())
        .connect({});
  }

  TemporaryFolder folder;
};

/// Loads values that are given as text.
Result<> LoadTexts(Connection& connection, const SqlName& table, const SqlColumns& columns,
                   const TextRow& row, std::size_t times) {
  std::deque<ConstantColumn> texts;
  std::deque<Recast> recasts;
  Batch batch{.rows = times};
  for (const auto& [column, text] : std::views::zip(columns, row)) {
    Recast& recast = recasts.emplace_back(column.name, Type(), column.type);
    batch.columns.push_back(HAUL_TRY(recast(texts.emplace_back(text).View(times))));
  }
  const auto loader = HAUL_TRY(connection.Load({.table = table, .columns = columns}));
  HAUL_TRY(loader->Add(batch));
  return loader->Finish();
}

SqlTable Described(Connection& connection, const SqlName& table) {
  return Must(connection.Describe(table)).value_or(SqlTable());
}

TEST_P(EmbeddedTest, KeepsEachKindOfValue) {
  const std::unique_ptr<Connection> connection = Must(Connect());
  const std::map<Kind, std::string> values = {{Kind::kBoolean, "True"},
                                              {Kind::kByte, "255"},
                                              {Kind::kInt16, "-32768"},
                                              {Kind::kInt32, "7"},
                                              {Kind::kUInt64, "18446744073709551615"},
                                              {Kind::kSingle, "0.1"},
                                              {Kind::kDouble, "0.1"},
                                              {Kind::kString, std::string("é\0😀", 7)},
                                              {Kind::kBytes, "AP8="},
                                              {Kind::kGuid, "ef9619ff-8b86-d011-b42d-00c04fc964ff"},
                                              {Kind::kDate, "0001-01-01"},
                                              {Kind::kTime, "23:59:59.9999990"},
                                              {Kind::kDateTime, "9999-12-31 23:59:59.9999990"}};
  std::string columns = "wide decimal(38,2), narrow decimal(4,2)";
  TextRow row = {"-999999999999999999999999999999999999.99", "-1.50"};
  for (const auto& [kind, text] : values) {
    columns += fmt::format(", c{} {}", row.size(), connection->dialect().types.at(kind));
    row.emplace_back(text);
  }
  Must(Execute(*connection, fmt::format("CREATE TABLE sales.t ({})", columns)));
  const SqlName name{.schema = "sales", .name = "t"};
  const SqlTable table = Described(*connection, name);
  const TextRow nulls(row.size());
  Must(LoadTexts(*connection, name, table.columns, row, 5000));
  Must(LoadTexts(*connection, name, table.columns, nulls, 1));
  Rows expected(5000, row);
  expected.push_back(nulls);
  const Rows rows = Must(QueryTexts(*connection, "SELECT * FROM sales.t"));
  ASSERT_EQ(rows.size(), expected.size());
  EXPECT_EQ(rows[0], row);
  EXPECT_TRUE(rows == expected);
}

TEST_P(EmbeddedTest, LoadsSomeColumnsInTheCallersTransaction) {
  folder.Put("sales.sql", "CREATE TABLE t (id int PRIMARY KEY, note varchar(5) DEFAULT 'none')");
  const std::unique_ptr<Connection> connection = Must(Connect());
  const SqlTable table = Described(*connection, {.name = "T"});
  ASSERT_EQ(table.columns.size(), 2);
  EXPECT_EQ(table.columns[1].length, 5);
  EXPECT_EQ(table.unique_keys, std::vector<std::vector<std::string>>{{"id"}});
  Must(LoadTexts(*connection, {.name = "t"}, {table.columns[0]}, {"1"}, 1));
  Must(connection->Begin(Isolation::kDefault, ""));
  Must(LoadTexts(*connection, {.name = "t"}, {table.columns[0]}, {"2"}, 1));
  const Result<> repeated = LoadTexts(*connection, {.name = "t"}, table.columns, {"1", "x"}, 1);
  ASSERT_FALSE(repeated);
  EXPECT_EQ(repeated.error().fault, Fault::kBadData);
  EXPECT_FALSE(connection->Commit());
  Must(connection->Rollback());
  EXPECT_EQ(Must(QueryTexts(*connection, "SELECT * FROM t")), (Rows{{"1", "none"}}));
}

TEST_P(EmbeddedTest, RunsTheFirstScriptWhollyAndOnce) {
  folder.Put("sales.sql", "CREATE TABLE t (n int); INSERT INTO t VALUES ('x')");
  EXPECT_FALSE(Connect());
  folder.Put("sales.sql", "CREATE TABLE t (n int); INSERT INTO t VALUES (1)");
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(Must(QueryTexts(*Must(Connect()), "SELECT n FROM t")), Rows{{"1"}});
  }
}

TEST_P(EmbeddedTest, RefusesANewerFormat) {
  if (GetParam() == Engine::kSqlServer) GTEST_SKIP() << "T-SQL does not see haul's own tables";
  Must(Execute(*Must(Connect()), "UPDATE haul.format SET version = 2"));
  const auto refused = Connect();
  ASSERT_FALSE(refused);
  EXPECT_TRUE(refused.error().message.contains("version 2"));
}

TEST_P(EmbeddedTest, WritersWaitTheirTurn) {
  folder.Put("sales.sql", "CREATE TABLE t (n int); INSERT INTO t VALUES (0)");
  std::vector<std::jthread> writers;
  for (int i = 0; i < 8; ++i) {
    writers.emplace_back([this] {
      const std::unique_ptr<Connection> connection = Must(Connect());
      Must(connection->Begin(Isolation::kDefault, ""));
      Must(QueryInteger(*connection, "SELECT n FROM t"));
      Must(Execute(*connection, "UPDATE t SET n = n + 1"));
      Must(connection->Commit());
    });
  }
  writers.clear();
  EXPECT_EQ(Must(QueryInteger(*Must(Connect()), "SELECT n FROM t")), 8);
}

TEST_P(EmbeddedTest, InterruptEndsAWaitAndAQuery) {
  folder.Put("sales.sql", "CREATE TABLE t (n int)");
  const std::unique_ptr<Connection> holder = Must(Connect());
  Must(LoadTexts(*holder, {.name = "t"}, Described(*holder, {.name = "t"}).columns, {"1"}, 5000));
  Must(holder->Begin(Isolation::kDefault, ""));
  Must(Execute(*holder, "DELETE FROM t"));
  const std::unique_ptr<Connection> waiter = Must(Connect());
  const std::jthread interrupter([&](const std::stop_token& stop) {
    while (Cancellation(stop).Sleep(std::chrono::milliseconds(200))) waiter->Interrupt();
  });
  EXPECT_FALSE(Execute(*waiter, "DELETE FROM t"));
  EXPECT_FALSE(Execute(*waiter, "SELECT max(a.n + b.n + c.n + d.n) FROM t a, t b, t c, t d"));
}

TEST_P(EmbeddedTest, ReportsAFailureAfterManyRows) {
  folder.Put("sales.sql", "CREATE TABLE t (n varchar(1))");
  const std::unique_ptr<Connection> connection = Must(Connect());
  const SqlColumns columns = Described(*connection, {.name = "t"}).columns;
  Must(LoadTexts(*connection, {.name = "t"}, columns, {"1"}, 1'000'000));
  Must(LoadTexts(*connection, {.name = "t"}, columns, {"x"}, 1));
  const Result<std::int64_t> read = Execute(*connection, "SELECT CAST(n AS int) FROM t");
  ASSERT_FALSE(read);
  EXPECT_EQ(read.error().fault, Fault::kBadData) << read.error().message;
}

TEST_P(EmbeddedTest, GivesEachResultOfAScript) {
  const std::unique_ptr<Connection> connection = Must(Connect());
  const std::unique_ptr<Results> results = Must(connection->RunScript(
      "CREATE TABLE t (n int); INSERT INTO t VALUES (@n), (2); SELECT n FROM t; SELECT ';' AS b;"
      "DELETE FROM t WHERE n = 5; SELECT n AS c FROM t",
      {{.name = "n", .kind = Kind::kInt32, .value = "5"}}));
  std::string seen;
  while (const SqlColumns* columns = Must(results->NextResult())) {
    seen += (*columns)[0].name;
    for (Batch batch; Must(results->Next(batch));) seen += std::to_string(batch.rows);
  }
  EXPECT_EQ(seen, "n2b1c1");
  EXPECT_EQ(results->aftermath().rows_affected, 3);
}

INSTANTIATE_TEST_SUITE_P(Engines, EmbeddedTest,
                         testing::Values(Engine::kSqlServer, Engine::kPostgres));

}  // namespace
}  // namespace haul
