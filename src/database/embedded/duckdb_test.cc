#include "database/embedded/duckdb.h"

#include <arrow/record_batch.h>
#include <gtest/gtest.h>

#include "base/testing.h"

namespace haul {
namespace {

TEST(DuckConnectionTest, ReportsAnErrorThatComesAfterRows) {
  const auto duck = Must(DuckConnection::Open(Must(DuckDb::Open())));
  const auto reader =
      Must(duck->Query("SELECT if(n < 900000, n, error('late')) FROM range(1000000) t(n)"));
  EXPECT_TRUE(reader->ToRecordBatches().status().message().contains("late"));
}

TEST(DuckConnectionTest, NeverEndsRowsQuietlyForAnotherStatement) {
  const auto duck = Must(DuckConnection::Open(Must(DuckDb::Open())));
  const auto reader = Must(duck->Query("FROM range(1000000)"));
  EXPECT_EQ(Must(duck->Execute("SELECT 1; SELECT 2::BIGINT")), 2);
  EXPECT_FALSE(reader->ToRecordBatches().ok());
}

}  // namespace
}  // namespace haul
