#include "format/excel/workbook_writer.h"

#include <fmt/format.h>

#include "format/excel/excel_reader.h"
#include "format/excel/sheet_writer.h"
#include "format/wrapping.h"
#include "store/zip_directory.h"

namespace haul::excel {
namespace {

constexpr std::string_view kSchemas = "http://schemas.openxmlformats.org";
constexpr std::string_view kMediaType = "application/vnd.openxmlformats";

// In each part, {0} is kSchemas, {1} is kMediaType and {2} is the sheet's name.
constexpr auto kParts = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"[Content_Types].xml", R"(<Types xmlns="{0}/package/2006/content-types">
<Default Extension="rels" ContentType="{1}-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml"
 ContentType="{1}-officedocument.spreadsheetml.sheet.main+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml"
 ContentType="{1}-officedocument.spreadsheetml.worksheet+xml"/>
<Override PartName="/xl/styles.xml" ContentType="{1}-officedocument.spreadsheetml.styles+xml"/>
</Types>)"},
    {"_rels/.rels", R"(<Relationships xmlns="{0}/package/2006/relationships">
<Relationship Id="rId1" Type="{0}/officeDocument/2006/relationships/officeDocument"
 Target="xl/workbook.xml"/>
</Relationships>)"},
    {"xl/workbook.xml", R"(<workbook xmlns="{0}/spreadsheetml/2006/main"
 xmlns:r="{0}/officeDocument/2006/relationships">
<sheets><sheet name="{2}" sheetId="1" r:id="rId1"/></sheets>
</workbook>)"},
    {"xl/_rels/workbook.xml.rels", R"(<Relationships xmlns="{0}/package/2006/relationships">
<Relationship Id="rId1" Type="{0}/officeDocument/2006/relationships/worksheet"
 Target="worksheets/sheet1.xml"/>
<Relationship Id="rId2" Type="{0}/officeDocument/2006/relationships/styles" Target="styles.xml"/>
</Relationships>)"},
    // The entries of cellXfs are in the order of Style.
    {"xl/styles.xml", R"(<styleSheet xmlns="{0}/spreadsheetml/2006/main">
<numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>
<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/></numFmts>
<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border/></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="4"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="21" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>)"},
});

std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += c == '&' || c == '<' || c == '"' ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return escaped;
}

Result<Buffer> Deflate(std::string_view plain) {
  return CompressPiece(plain, Codec::kDeflate, false);
}

}  // namespace

Result<std::shared_ptr<const WriteFormat>> NewWorkbookWriter(Settings settings) {
  // All small parts come first, so that the sheet is the archive's last entry and can be streamed.
  ZipDirectory directory;
  Wrapper wrapper{.wrap = Deflate};
  for (const auto& [name, pattern] : kParts) {
    const std::string xml =
        R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)" +
        fmt::format(fmt::runtime(pattern), kSchemas, kMediaType, Escaped(settings.sheet.name));
    const Buffer piece = HAUL_TRY(Deflate(xml));
    wrapper.header += directory.Begin(std::string(name), 0).append(View(piece));
    wrapper.header += HAUL_TRY(directory.End(Digest::Of(xml), std::ssize(piece)));
  }
  wrapper.header += directory.Begin("xl/worksheets/sheet1.xml", 0);
  wrapper.footer = [directory](const Digest& plain, std::int64_t bytes) -> Result<std::string> {
    ZipDirectory own = directory;
    const std::string trailer = HAUL_TRY(own.End(plain, bytes));
    return trailer + own.Finish();
  };
  settings.is_own = true;
  settings.null_value.clear();
  return Wrapped(NewSheetWriter(settings.has_header), std::move(wrapper), NewExcelReader(settings));
}

}  // namespace haul::excel
