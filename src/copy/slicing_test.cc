// However a file is cut into slices, the result is that of reading it in one piece.

#include <fmt/format.h>

#include "copy/testing.h"

namespace haul {
namespace {

class Slicing : public CopyTest {
 protected:
  Slicing() {
    CopyTextTo(DelimitedTextConnector());
    copy.translator = Must(Translator::From(
        Settings(
            R"({"mappings": [{"source": {"name": "id"}, "sink": {"name": "id", "type": "Int32"}},
                                                                      {"source": {"name": "note"}, "sink": {"name": "note"}}]})"),
        {}, {}));
  }

  /// All that a user can see of a run.
  std::string Outcome(std::int64_t slice_bytes) {
    for (const char* name : {"out", "state"}) std::filesystem::remove_all(folder.path() / name);
    const CopyReport report = Run(slice_bytes);
    if (report.error) return report.error->Describe();
    std::string seen = fmt::format("{} read, {} copied, {} short, {} bytes\n", report.rows_read,
                                   report.rows_copied, report.short_rows, report.bytes_read);
    for (const char* name : {"out/a.txt", "out/a_00000.txt", "out/a_00001.txt", "out/a_00002.txt",
                             "state/runs/run/copyactivity-logs/A/id/skipped-rows.jsonl"}) {
      seen += folder.Get(name) + '\n';
    }
    return seen;
  }

  void ExpectSameOnMessyFiles(std::uint64_t seed) {
    Dice dice(seed);
    for (int trial = 0; trial < 25; ++trial) {
      const std::string text =
          "id,note\n" +
          dice.Text(30,
                    {"1,plain\n", "2,plain\r\n", "3,\"top\n\n9,decoy\n9,decoy\nend\"\n",
                     "4,6\" nail\n", "5,\"a\\\"\n7,\\\\\"\n", "\n", "6\n", "8,\"\"\"\n\"\n",
                     std::array{"oops,x\n", "7,a,b\n", "8,\"open\n", "9,\xFF\n", "1,\"a\"b\n"}.at(
                         dice.Below(5))}) +
          dice.Text(1, {"1,last", "1"});
      folder.Put("in/a.csv", text);
      const std::string whole = Outcome(1 << 20);
      for (const std::int64_t bytes : {1, 5, 23, 100}) {
        ASSERT_EQ(Outcome(bytes), whole) << bytes << " bytes of " << testing::PrintToString(text);
      }
    }
  }
};

TEST_F(Slicing, AQuotedLineIsNeverARow) {
  const std::string text = "id,note\n1,\"top\n\n9,decoy\nend\"\n2,ok";
  folder.Put("in/a.csv", text);
  for (std::int64_t bytes = 1; bytes <= std::ssize(text); ++bytes) {
    ASSERT_FALSE(Run(bytes).error);
    ASSERT_EQ(folder.Get("out/a.txt"), "1,\"top\n\n9,decoy\nend\"\r\n2,\"ok\"\r\n") << bytes;
  }
}

TEST_F(Slicing, GivesTheSameFirstErrorAndLine) { ExpectSameOnMessyFiles(1); }

TEST_F(Slicing, SkipsTheSameRows) {
  copy.tolerance.incompatible_rows = true;
  ExpectSameOnMessyFiles(2);
}

TEST_F(Slicing, PutsTheSameRowsInEachNumberedFile) {
  copy.tolerance.incompatible_rows = true;
  copy.sink.max_rows_per_file = 4;
  ExpectSameOnMessyFiles(3);
}

TEST_F(Slicing, ARestartForALateTypeLogsEachSkippedRowOnce) {
  CopyTextTo(ParquetConnector());
  copy.translator.mappings[1].sink.type = Type{.kind = Kind::kDateTime};
  copy.tolerance.incompatible_rows = copy.verifies = true;
  folder.Put(
      "in/a.csv",
      "id,note\nbad,2026-01-01\n2,2026-01-01\n3,2026-01-01 00:00:00.0000001\nworse,2026-01-01\n");
  const CopyReport report = Run(10);
  ASSERT_FALSE(report.error);
  EXPECT_EQ(report.rows_copied, 2);
  EXPECT_EQ(report.rows_skipped, 2);
  EXPECT_EQ(folder.Get("state/runs/run/copyactivity-logs/A/id/skipped-rows/a.csv.rejected"),
            "id,note\nbad,2026-01-01\nworse,2026-01-01\n");
}

}  // namespace
}  // namespace haul
