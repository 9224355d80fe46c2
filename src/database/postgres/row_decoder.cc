#include "database/postgres/row_decoder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "database/postgres/big_endian.h"

namespace haul {

PgRowDecoder::PgRowDecoder(std::span<const PgColumn> columns) {
  for (const auto& [name, type] : columns) {
    columns_.push_back(lanes_.emplace_back(PgCodec::For(type, false)).codec.column);
    columns_.back().name = name;
  }
}

std::string PgRowDecoder::Casts() const {
  if (std::ranges::all_of(lanes_, [](const Lane& lane) { return lane.codec.cast_name.empty(); }))
    return "";
  std::string list;
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    const std::string_view cast = lanes_[i].codec.cast_name;
    list += fmt::format("{}c{}{}{}", i > 0 ? "," : "", i, cast.empty() ? "" : "::", cast);
  }
  return list;
}

std::string PgRowDecoder::Aliases() const {
  std::string list;
  for (std::size_t i = 0; i < lanes_.size(); ++i) list += fmt::format("{}c{}", i > 0 ? "," : "", i);
  return list;
}

void PgRowDecoder::Split(const char* from, std::size_t count) {
  struct Cursor {
    std::uint8_t* present;
    std::string_view* raw;
  };
  std::vector<Cursor> cursors;
  for (Lane& lane : lanes_)
    cursors.emplace_back(lane.present.Resize(count), lane.raw.Resize(count));
  for (std::size_t row = 0; row < count; ++row) {
    from += sizeof(std::int16_t);  // The number of its fields.
    for (Cursor& cursor : cursors) {
      const auto size = LoadBig<std::int32_t>(from);
      from += sizeof size;
      cursor.present[row] = size >= 0 ? 1 : 0;
      if (size < 0) continue;
      *cursor.raw++ = {from, static_cast<std::size_t>(size)};
      from += size;
    }
  }
  for (std::size_t i = 0; i < lanes_.size(); ++i) lanes_[i].raw.SetEnd(cursors[i].raw);
}

Result<> PgRowDecoder::Decode(const Buffer& rows, std::size_t count, Batch& batch) {
  Split(rows.data(), count);
  batch.rows = count;
  batch.columns.clear();
  std::vector<Flaw> flaws;
  for (Lane& lane : lanes_) {
    Column& column = batch.columns.emplace_back(
        Column{.present = lane.present, .data = lane.raw.data(), .count = lane.raw.size()});
    if (!lane.codec.decode) continue;
    lane.codec.decode(column, lane.decoded, flaws);
    column.data = lane.decoded.values.data();
    if (flaws.empty()) continue;
    const SqlColumn& flawed = columns_[batch.columns.size() - 1];
    return Fail({.fault = Fault::kBadData,
                 .code = "SqlDataTypeNotSupported",
                 .where = "column " + Quote(flawed.name),
                 .message = fmt::format("no {} holds infinity, NaN, 24:00 or a number of months",
                                        flawed.type.Name()),
                 .remedy = "Cast the column to text in a query."});
  }
  return {};
}

}  // namespace haul
