#include "copy/warehouse/file_format.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "format/connector.h"
#include "format/delimited/text_reader.h"
#include "format/wrapping.h"

namespace haul::warehouse {

std::optional<FileFormat> FileFormat::Of(const Dataset& dataset) {
  const Result<std::size_t> type = dataset.type.Choice({"DelimitedText", "Parquet", "Orc"});
  if (!type) return std::nullopt;
  const Node& properties = dataset.type_properties;
  const auto text = [&](std::string_view key, std::string_view fallback) {
    return properties[key].TextOr(fallback).value_or("");
  };
  const auto name = [&](std::string_view key, const std::string& fallback) {
    const std::string given = ToLower(text(key, ""));
    return given.empty() ? fallback : given;
  };
  FileFormat format{.type = static_cast<Type>(*type)};
  format.codec =
      name("compressionCodec", name("orcCompressionCodec", format.is_text() ? "none" : "snappy"));
  if (!format.is_text()) return format;
  format.encoding = name("encodingName", "utf-8");
  format.column_delimiter = text("columnDelimiter", ",");
  format.row_delimiter = text("rowDelimiter", "");
  format.quote = text("quoteChar", "\"");
  format.has_header = properties["firstRowAsHeader"].BooleanOr(false).value_or(false);
  return format;
}

Result<std::shared_ptr<const ReadFormat>> FileFormat::Reader() const {
  if (!is_text()) return (type == Type::kOrc ? OrcConnector() : ParquetConnector()).reader({}, {});
  const auto mark = quote.empty() ? std::nullopt : std::optional(quote[0]);
  const delimited::Dialect dialect = {.delimiter = column_delimiter,
                                      .row_delimiter = row_delimiter,
                                      .quote = mark,
                                      .escape = mark,
                                      .has_header = has_header,
                                      .pads_short_rows = false};
  const Encoding characters = HAUL_TRY(Encoding::From({encoding, ""}));
  const Compression compression = HAUL_TRY(Compression::From({codec, ""}, {}));
  return Compressed(Encoded(delimited::NewTextReader(dialect), characters), compression);
}

}  // namespace haul::warehouse
