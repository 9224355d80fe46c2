#include "format/reader.h"

#include "base/text.h"

namespace haul {

std::vector<Slice> SplitText(const ByteContent& text, std::int64_t begin, std::int64_t bytes) {
  // A slice past the end costs nothing, while all that lies past the last one has one thread.
  constexpr std::int64_t kAllowance = 4;
  const ByteContent::Extent extent = text.extent();
  const std::int64_t size = extent.bytes * (extent.is_exact ? 1 : kAllowance) - begin;
  const std::int64_t count = std::max(1L, (size + bytes - 1) / bytes);
  const auto edge = [&](std::int64_t i) {
    return begin + static_cast<std::int64_t>(Int128{size} * i / count);
  };
  std::vector<Slice> slices;
  for (std::int64_t i = 0; i < count; ++i) {
    slices.push_back({.begin = edge(i), .end = edge(i + 1), .is_exact = i == 0});
  }
  if (!extent.is_exact) slices.back().end = INT64_MAX / 2;
  return slices;
}

RowOrigin OriginAsCsv(Batch batch, std::size_t row, const Schema& schema) {
  Batch before;
  SplitOff(row, schema, batch, before);
  ColumnBuffer scratch;
  std::string text;
  for (std::size_t i = 0; i < schema.size(); ++i) {
    if (i > 0) text += ',';
    if (batch.columns[i].present[0] != 0) {
      AppendCsvField(ValueText(schema[i].type, batch.columns[i], 0, scratch), text);
    }
  }
  return {.text = text + "\r\n", .values = text};
}

std::string HeadingAsCsv(const Schema& schema) {
  std::string text;
  for (const Field& field : schema) {
    if (!text.empty()) text += ',';
    AppendCsvField(field.name, text);
  }
  return text + "\r\n";
}

}  // namespace haul
