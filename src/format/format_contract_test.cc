// What every format must do. A new format adds itself to the list at the end.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <deque>

#include "base/testing.h"
#include "format/connector.h"
#include "format/wrapping.h"
#include "store/local_store.h"
#include "types/convert.h"

namespace haul {
namespace {

using Cell = std::optional<std::string>;
using Table = std::vector<std::vector<Cell>>;  // By row.

const Schema kSchema = {
    {.name = "text, \"quoted\""},
    {.name = "few"},
    {.name = "flag", .type = {.kind = Kind::kBoolean}},
    {.name = "small", .type = {.kind = Kind::kInt16}},
    {.name = "large", .type = {.kind = Kind::kInt64}},
    {.name = "money", .type = {.kind = Kind::kDecimal, .precision = 30, .scale = 2}},
    {.name = "huge", .type = {.kind = Kind::kDecimal, .precision = 60, .scale = 2}},
    {.name = "ratio", .type = {.kind = Kind::kDouble}},
    {.name = "when", .type = {.kind = Kind::kDateTime}},
};

/// Each value as its type writes it.
Table RandomTable(std::size_t rows, Dice& dice) {
  Table table;
  for (std::size_t i = 0; i < rows; ++i) {
    const auto number = static_cast<std::int64_t>(dice.Bits()) / 2 + 1;
    std::vector<Cell> row = {
        "x" + dice.Text(12, {"a", "é李", ",", "|", "~", "\"", "\\", "\n", "\r", " ",
                             "\n1,2,3,4,5,6,7,8,9\n"}),
        std::array{"red", "NULL", "\\N"}.at(dice.Below(3)),
        number > 0 ? "True" : "False",
        std::to_string(number % 300),
        std::to_string(number),
        fmt::format("{}123.45", number),
        fmt::format("{}{:030}.00", number, i),
        fmt::format("{}.25", number % 1'000'000 * 2 + 1),
        fmt::format("{:04}-02-28 23:59:59.{:06}0", 1 + dice.Below(9999), dice.Below(1'000'000))};
    for (Cell& cell : row) {
      if (dice.Below(i / 100 % 2 == 0 ? 5 : 500) == 0) cell.reset();
    }
    table.push_back(std::move(row));
  }
  return table;
}

/// Holds some rows of a table as a batch of the `schema`'s types.
class TypedBatch {
 public:
  TypedBatch(std::span<const std::vector<Cell>> rows, const Schema& schema)
      : batch{.rows = rows.size()} {
    for (std::size_t i = 0; i < schema.size(); ++i) {
      ColumnBuffer& texts = buffers_.emplace_back();
      auto* values = texts.Start<std::string_view>(rows.size());
      std::size_t count = 0;
      for (const std::vector<Cell>& row : rows) {
        const Cell& cell = row[i];
        texts.present.Push(cell ? 1 : 0);
        if (cell) values[count++] = View(cells_.emplace_back(BufferOf(*cell)));
      }
      Column& column = batch.columns.emplace_back(texts.View(count));
      for (const Kernel& kernel :
           FindConversion({}, schema[i].type, {}).value_or(std::vector<Kernel>())) {
        std::vector<Flaw> flaws;
        kernel(column, buffers_.emplace_back(), flaws);
        column.data = buffers_.back().values.data();
      }
    }
  }

  Batch batch;

 private:
  std::deque<Buffer> cells_;
  std::deque<ColumnBuffer> buffers_;
};

void AppendRows(const Batch& batch, const Schema& schema, const std::vector<ColumnRequest>& columns,
                Table& table) {
  const std::size_t first = table.size();
  table.resize(first + batch.rows);
  ColumnBuffer scratch;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (std::size_t row = 0, value = 0; row < batch.rows; ++row) {
      const Column& column = batch.columns[i];
      table[first + row].push_back(
          column.present[row] == 0
              ? Cell()
              : std::string(ValueText(schema[columns[i].index].type, column, value++, scratch)));
    }
  }
}

/// Parses loose texts as their columns' types, and spells them as those do.
void Respell(const std::vector<ColumnRequest>& columns, Table& table) {
  Schema schema;
  std::vector<ColumnRequest> all;
  for (const ColumnRequest& column : columns) {
    all.push_back({.index = schema.size()});
    schema.push_back(kSchema[column.index]);
  }
  const TypedBatch typed(table, schema);
  table.clear();
  AppendRows(typed.batch, schema, all, table);
}

struct FormatUnderTest {
  std::string name;
  FormatConnector (*connector)();
  std::string dataset;
  std::string settings = "{}";
  Codec codec = Codec::kNone;
};

class FormatContract : public testing::TestWithParam<FormatUnderTest> {
 protected:
  /// If `reversed`, the fragments are put together last to first.
  [[nodiscard]] std::string Write(const Table& table, std::size_t rows_per_fragment,
                                  bool reversed = false) const {
    const std::unique_ptr<Encoder> encoder = layout->NewEncoder();
    std::vector<Fragment> fragments;
    for (std::size_t row = 0; row < table.size();) {
      const std::size_t rows =
          std::min({table.size() - row, rows_per_fragment - row % rows_per_fragment, 700UZ});
      Must(encoder->Add(TypedBatch(std::span(table).subspan(row, rows), layout->stored()).batch));
      row += rows;
      if (row % rows_per_fragment == 0 || row == table.size()) {
        fragments.push_back(Must(encoder->Finish()));
      }
    }
    if (reversed) std::ranges::reverse(fragments);
    const std::unique_ptr<Assembler> assembler = layout->NewAssembler();
    std::string file = Must(assembler->Header());
    for (const Fragment& fragment : fragments) {
      file += Must(assembler->Note(fragment));
      for (const Buffer& bytes : fragment.bytes) file += View(bytes);
    }
    return file + Must(assembler->Footer());
  }

  [[nodiscard]] Result<Table> Read(const std::string& bytes, std::int64_t slice_bytes,
                                   std::vector<ColumnRequest> columns = {}) const {
    folder.Put("file", bytes);
    const auto file = HAUL_TRY(format->Reader()->Open(
        Must(OpenLocalStore(folder.path())->Open("file")), &layout->stored()));
    for (std::size_t i = 0, all = columns.empty() ? file->schema().size() : 0; i < all; ++i) {
      columns.push_back({.index = i});
    }
    Table table;
    std::optional<std::int64_t> end;
    for (const Slice& slice : file->Split(slice_bytes)) {
      Table rows;
      Result<ReadProgress> progress = ReadSlice(*file, slice, columns, rows);
      if (end && (!progress || progress->begin != *end)) {
        progress = ReadSlice(*file, {.begin = *end, .end = slice.end}, columns, rows);
      }
      end = HAUL_TRY(progress).end;
      std::ranges::move(rows, std::back_inserter(table));
    }
    return table;
  }

  Result<ReadProgress> ReadSlice(const RowFile& file, const Slice& slice,
                                 const std::vector<ColumnRequest>& columns, Table& rows) const {
    rows.clear();
    const std::unique_ptr<SliceReader> reader = file.Read(slice, columns);
    std::vector<BadRow> bad_rows;
    for (Batch batch; HAUL_TRY(reader->Next(batch, bad_rows));) {
      AppendRows(batch, file.schema(), columns, rows);
    }
    if (layout->reads_back_loosely()) Respell(columns, rows);
    if (!bad_rows.empty()) return Fail(bad_rows[0].error);
    return reader->Progress();
  }

  TemporaryFolder folder;
  Dice dice{1};
  std::shared_ptr<const WriteFormat> format =
      Compressed(Must(GetParam().connector().writer({Json::parse(GetParam().dataset), "$"},
                                                    {Json::parse(GetParam().settings), "$"})),
                 {.codec = GetParam().codec});
  std::shared_ptr<const Layout> layout =
      Must(format->Lay(kSchema, std::vector<Demands>(kSchema.size())));
};

TEST_P(FormatContract, WritingThenReadingChangesNothing) {
  for (const std::size_t rows : {0, 1, 7, 6000}) {
    const Table table = RandomTable(rows, dice);
    ASSERT_TRUE(Must(Read(Write(table, 5000), 1 << 30)) == table) << rows;
  }
}

TEST_P(FormatContract, EverySliceSizeGivesTheSameRows) {
  const Table table = RandomTable(40, dice);
  const std::string file = Write(table, 15);
  for (const std::int64_t bytes : {7, 50, 64, 333, 1000, 4000}) {
    ASSERT_EQ(Must(Read(file, bytes)), table) << bytes;
  }
}

TEST_P(FormatContract, FragmentsMayStandAnywhere) {
  Table table = RandomTable(20, dice);
  const std::string file = Write(table, 10, true);
  std::ranges::rotate(table, table.begin() + 10);
  EXPECT_EQ(Must(Read(file, 1 << 30)), table);
}

TEST_P(FormatContract, ReadsOnlyTheColumnsAskedFor) {
  Table table = RandomTable(20, dice);
  const std::string file = Write(table, 10);
  for (std::vector<Cell>& row : table) row = {row[4], row[0]};
  EXPECT_EQ(Must(Read(file, 1 << 30, {{.index = 4}, {.index = 0}})), table);
}

TEST_P(FormatContract, DamageIsBadDataOrOtherValues) {
  const std::string file = Write(RandomTable(30, dice), 20);
  int refusals = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::string damaged = file;
    damaged[dice.Below(file.size())] = static_cast<char>(dice.Bits());
    const Result<Table> read = Read(damaged, 1 << 30);
    ASSERT_TRUE(read || read.error().fault == Fault::kBadData) << read.error().Describe();
    refusals += read ? 0 : 1;
  }
  EXPECT_GT(refusals, 0);
}

const std::vector<FormatUnderTest> kFormats = {
    {.name = "PortalText",
     .connector = DelimitedTextConnector,
     .dataset = R"({"firstRowAsHeader": true})"},
    {.name = "Rfc4180",
     .connector = DelimitedTextConnector,
     .dataset = R"({"escapeChar": "\"", "rowDelimiter": "\n"})",
     .settings = R"({"quoteAllText": false})"},
    {.name = "LongDelimiter",
     .connector = DelimitedTextConnector,
     .dataset = R"({"columnDelimiter": "|~|", "nullValue": "NULL", "firstRowAsHeader": true})",
     .settings = R"({"quoteAllText": false})"},
    {.name = "OtherRowEnd",
     .connector = DelimitedTextConnector,
     .dataset = R"({"rowDelimiter": "~", "nullValue": "\\N"})"},
    {.name = "SnappyParquet", .connector = ParquetConnector, .dataset = "{}"},
    {.name = "BareParquet",
     .connector = ParquetConnector,
     .dataset = R"({"compressionCodec": "none"})"},
    {.name = "Utf16Text",
     .connector = DelimitedTextConnector,
     .dataset = R"({"encodingName": "UTF-16BE"})"},
    {.name = "GzipText",
     .connector = DelimitedTextConnector,
     .dataset = "{}",
     .codec = Codec::kGzip},
    {.name = "JsonLines", .connector = JsonConnector, .dataset = "{}"},
    {.name = "JsonArray",
     .connector = JsonConnector,
     .dataset = "{}",
     .settings = R"({"filePattern": "arrayOfObjects"})"},
    {.name = "ZstdJsonInGb18030",
     .connector = JsonConnector,
     .dataset = R"({"encodingName": "GB18030"})",
     .codec = Codec::kZstd},
    {.name = "BareAvro", .connector = AvroConnector, .dataset = "{}"},
    {.name = "SnappyAvro",
     .connector = AvroConnector,
     .dataset = R"({"avroCompressionCodec": "snappy"})"},
    {.name = "SnappyOrc", .connector = OrcConnector, .dataset = "{}"},
    {.name = "Xlsx", .connector = ExcelConnector, .dataset = R"({"firstRowAsHeader": true})"},
    {.name = "XlsxInGzip", .connector = ExcelConnector, .dataset = "{}", .codec = Codec::kGzip},
};

INSTANTIATE_TEST_SUITE_P(All, FormatContract, testing::ValuesIn(kFormats),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace haul
