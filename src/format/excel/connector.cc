#include "format/connector.h"

#include <fmt/format.h>
#include <simdutf.h>

#include "base/text.h"
#include "format/excel/excel_reader.h"
#include "format/excel/workbook_writer.h"

namespace haul {
namespace {

using excel::Place;
using excel::Settings;

Result<> ReadRange(const Node& range, Settings& settings) {
  const std::string text = HAUL_TRY(range.TextOr(""));
  if (text.empty()) return {};
  const std::size_t colon = text.find(':');
  const std::optional<Place> first = Place::Parse(Trim(text.substr(0, colon)));
  const std::optional<Place> last = Place::Parse(Trim(text.substr(colon + 1)));
  if (!first || !last || last->column < first->column ||
      (last->row > 0 && last->row < first->row)) {
    return range.Invalid(fmt::format("{} is not a range", Quote(text)),
                         "Write it like C4:F20, or C4 for all from there on.", "ExcelInvalidRange");
  }
  settings.first = first;
  if (colon != std::string::npos) settings.last = last;
  return {};
}

Result<Settings> ReadSettings(const Node& dataset) {
  Settings settings;
  settings.sheet.name = HAUL_TRY(dataset["sheetName"].TextOr(""));
  settings.sheet.index = static_cast<std::size_t>(HAUL_TRY(dataset["sheetIndex"].IntegerOr(0, 0)));
  settings.has_header = HAUL_TRY(dataset["firstRowAsHeader"].BooleanOr(false));
  settings.null_value = HAUL_TRY(dataset["nullValue"].TextOr(""));
  HAUL_TRY(ReadRange(dataset["range"], settings));
  return settings;
}

Result<std::shared_ptr<const ReadFormat>> NewReader(const Node& dataset, const Node& /*settings*/) {
  if (!dataset["sheetName"].IsSet() && !dataset["sheetIndex"].IsSet()) {
    return dataset.Invalid("it names no sheet", "Set sheetName, or sheetIndex to 0 for the first.",
                           "ExcelInvalidSheet");
  }
  return excel::NewExcelReader(HAUL_TRY(ReadSettings(dataset)));
}

Result<std::shared_ptr<const WriteFormat>> NewWriter(const Node& dataset,
                                                     const Node& /*settings*/) {
  constexpr std::size_t kLongestName = 31;
  Settings settings = HAUL_TRY(ReadSettings(dataset));
  std::string& name = settings.sheet.name;
  if (settings.first) return dataset["range"].Unsupported("haul writes a sheet from A1");
  if (name.empty() && settings.sheet.index > 0) {
    return dataset["sheetIndex"].Unsupported("haul writes workbooks of one sheet");
  }
  if (name.empty()) name = "Sheet1";
  if (simdutf::utf16_length_from_utf8(name.data(), name.size()) > kLongestName ||
      name.find_first_of("\\/?*[]:\t\r\n") != std::string::npos || name.starts_with('\'') ||
      name.ends_with('\'')) {
    return dataset["sheetName"].Invalid(
        "Excel does not allow this name",
        R"(Use up to 31 characters, none of \ / ? * [ ] :, and no apostrophe at either end.)");
  }
  return excel::NewWorkbookWriter(std::move(settings));
}

}  // namespace

FormatConnector ExcelConnector() {
  return {.name = "Excel",
          .dataset = {.used = {"sheetName", "sheetIndex", "range", "firstRowAsHeader", "nullValue",
                               "compression"}},
          .reader = NewReader,
          .writer = NewWriter,
          .compression = ReadCompression};
}

}  // namespace haul
