#include "base/ordered_stream.h"

#include <gtest/gtest.h>

#include <atomic>
#include <numeric>

namespace haul {
namespace {

using Stream = OrderedStream<int>;

/// Yields `first`, `first + 1` and so on, each charged as one byte.
Stream::Job Counting(int first, int count, std::atomic<int>* made = nullptr) {
  return [next = first, end = first + count, made]() mutable {
    if (made != nullptr) ++*made;
    ++next;
    return Step<int>{.part = next - 1, .bytes = 1, .last = next == end};
  };
}

TEST(OrderedStream, GivesAllPartsInOrderWhateverTheBudget) {
  for (const std::int64_t budget : {0, 1, 1000}) {
    WorkerPool pool(4, budget);
    Stream stream(pool, 200, SIZE_MAX,
                  [](std::size_t job) { return Counting(static_cast<int>(job) * 5, 5); });
    std::vector<int> parts;
    while (const std::optional<int> part = stream.Next()) parts.push_back(*part);
    std::vector<int> expected(1000);
    std::ranges::iota(expected, 0);
    EXPECT_EQ(parts, expected) << budget;
  }
}

TEST(OrderedStream, WorksAheadOnlyAsFarAsTheBudget) {
  WorkerPool pool(2, 5);
  std::atomic<int> made = 0;
  Stream stream(pool, 10, SIZE_MAX, [&](std::size_t /*job*/) { return Counting(0, 1000, &made); });
  for (int taken = 1; stream.Next(); ++taken) ASSERT_LE(made - taken, 10 + 2 * 2);
}

TEST(OrderedStream, RedoReplacesTheRestOfTheCurrentJob) {
  WorkerPool pool(2);
  Stream stream(pool, 2, SIZE_MAX,
                [](std::size_t job) { return Counting(static_cast<int>(job) * 10, 2); });
  EXPECT_EQ(stream.Next(), 0);
  stream.Redo(Counting(5, 1));
  EXPECT_EQ(stream.Next(), 5);
  EXPECT_EQ(stream.Next(), 10);
}

TEST(OrderedStream, ReturnsItsBudgetWhenDroppedEarly) {
  WorkerPool pool(2, 1);
  EXPECT_EQ(
      Stream(pool, 100, SIZE_MAX, [](std::size_t /*job*/) { return Counting(0, 100); }).Next(), 0);
  pool.Charge(1);
  EXPECT_TRUE(pool.HasBudget());
}

}  // namespace
}  // namespace haul
