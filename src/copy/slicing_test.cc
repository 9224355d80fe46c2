// However a file is cut into slices, the result is that of reading it in one piece.

#include <fmt/format.h>

#include "copy/projection.h"
#include "copy/testing.h"
#include "store/archives.h"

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
      ExpectSameInAnySlices(text);
    }
  }

  void ExpectSameInAnySlices(const std::string& file) {
    folder.Put("in/a.csv", file);
    const std::string whole = Outcome(1 << 20);
    for (const std::int64_t bytes : {1, 5, 23, 100}) {
      ASSERT_EQ(Outcome(bytes), whole) << bytes << " bytes of " << testing::PrintToString(file);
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

TEST_F(Slicing, AnInnerObjectIsNeverARecord) {
  copy.source.format = Must(JsonConnector().reader({}, {}));
  copy.tolerance.incompatible_rows = true;
  Must(Project(copy));
  const std::vector<std::string> records = {R"({"id":1,"note":"},{\"id\":9}"})",
                                            R"({"id":2,"note":[{"id":9},{"id":9}]})",
                                            "{\"id\":3,\"note\":[\n{\"id\":9}\n]}",
                                            R"({"id":"oops"})",
                                            R"({"id":5,})",
                                            R"({"note":{"id":9}})"};
  Dice dice(4);
  for (const std::string between : {"\n", "\r\n\n", "", ",", ",\n"}) {
    for (int trial = 0; trial < 5; ++trial) {
      std::string text = records[0];
      for (std::size_t i = dice.Below(8); i > 0; --i)
        text += between + records[dice.Below(records.size())];
      ExpectSameInAnySlices(between.contains(',') ? '[' + text + dice.Text(1, {"]"}) : text);
    }
  }
}

TEST_F(Slicing, ASheetKeepsItsRowNumbers) {
  std::string rows = R"(<row r="2"><c t="str"><v>id</v></c><c t="str"><v>note</v></c></row>)";
  for (int row = 3; row < 30; row += 3) {
    rows +=
        fmt::format(R"(<row r="{}"><c><v>{}</v></c><!-- <row r="99"/> --></row>)", row, row / 2.0);
  }
  const std::unique_ptr<Staging> staging = Must(copy.sink.store->BeginStaging("made"));
  const std::unique_ptr<ArchiveWriter> zip =
      NewZipWriter(Must(staging->Create({.reuse = Reuse::kAtOnce})), false);
  for (const auto& [name, xml] : std::map<std::string, std::string>{
           {"_rels/.rels", R"(<Relationship Type="officeDocument" Target="book"/>)"},
           {"_rels/book.rels", R"(<Relationship Id="1" Type="worksheet" Target="sheet"/>)"},
           {"book", R"(<sheet name="a" id="1"/>)"},
           {"sheet", "<sheetData>" + rows + "</sheetData>"}}) {
    Must(zip->Begin({.name = name}, 0));
    Must(zip->Append(xml));
  }
  copy.source.format =
      Must(ExcelConnector().reader(Settings(R"({"sheetIndex": 0, "firstRowAsHeader": true})"), {}));
  copy.tolerance.incompatible_rows = true;
  ExpectSameInAnySlices(folder.Get(Must(zip->Close()).path));
  const std::string outcome = Outcome(23);
  EXPECT_TRUE(outcome.starts_with("9 read, 4 copied") && outcome.contains(R"("line":27)"))
      << outcome;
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

TEST_F(Slicing, AHugeRowLateInASliceDoublesNothing) {
  std::string text = "id,note\n";
  for (int id = 0; id < 250'000; ++id) text += fmt::format("{},{:0100}\n", id, id);
  text += "0,\"" + std::string(9 << 20, 'x') + "\"\n";
  folder.Put("in/a.csv", text);
  EXPECT_EQ(Run(20 << 20).rows_copied, 250'001);
}

}  // namespace
}  // namespace haul
