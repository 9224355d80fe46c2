#include "database/odbc/row_reader.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace haul::odbc {
namespace {

constexpr std::size_t kBatchBytes = 256 << 10;
constexpr std::size_t kLongestBound = 8000;
// FreeTDS gives a sql_variant only in one piece, of up to 16,000 digits.
constexpr std::size_t kLeastPiece = 32 << 10;

struct Layout {
  SQLSMALLINT c_type;
  std::size_t width;
};

Layout LayoutOf(const Description& description, const SqlColumn& column, const Quirks& quirks) {
  const std::size_t length =
      quirks.has_true_sizes && column.length <= kLongestBound ? column.length : 0;
  switch (column.type.kind) {
    case Kind::kBoolean:
      return {.c_type = SQL_C_BIT, .width = 1};
    case Kind::kUInt64:
      return {.c_type = SQL_C_UBIGINT, .width = 8};
    case Kind::kSingle:
      return {.c_type = SQL_C_FLOAT, .width = 4};
    case Kind::kDouble:
      return {.c_type = SQL_C_DOUBLE, .width = 8};
    case Kind::kDecimal:
      // As text, since drivers disagree on the scale of SQL_C_NUMERIC.
      return {.c_type = SQL_C_CHAR, .width = column.type.precision > 0 ? kMaxPrecision + 4U : 0};
    case Kind::kString:
      // A character may take two units.
      return {.c_type = SQL_C_WCHAR, .width = length > 0 ? 2 * (2 * length + 1) : 0};
    case Kind::kBytes:
      return {.c_type = SQL_C_BINARY, .width = length};
    case Kind::kGuid:
      return {.c_type = SQL_C_CHAR, .width = 40};
    case Kind::kDate:
      return {.c_type = SQL_C_TYPE_DATE, .width = sizeof(SQL_DATE_STRUCT)};
    case Kind::kDateTime:
      return {.c_type = SQL_C_TYPE_TIMESTAMP, .width = sizeof(SQL_TIMESTAMP_STRUCT)};
    case Kind::kDateTimeOffset:
      if (description.sql_type != SQL_SS_TIMESTAMPOFFSET)
        return {.c_type = SQL_C_CHAR, .width = 48};
      return {.c_type = SQL_C_BINARY, .width = sizeof(SQL_SS_TIMESTAMPOFFSET_STRUCT)};
    case Kind::kTime:
      // ODBC's own structure has no fraction.
      if (description.sql_type != SQL_SS_TIME2) return {.c_type = SQL_C_CHAR, .width = 40};
      return {.c_type = SQL_C_BINARY, .width = sizeof(SQL_SS_TIME2_STRUCT)};
    default:
      return {.c_type = SQL_C_SBIGINT, .width = 8};
  }
}

}  // namespace

RowReader::RowReader(Statement& statement, std::span<const Description> descriptions)
    : statement_(statement) {
  const Quirks& quirks = statement.link().quirks;
  for (const Description& description : descriptions) {
    SqlColumn& column = columns_.emplace_back(ColumnOf(description));
    if (quirks.refine != nullptr) quirks.refine(description, column);
    const auto [c_type, width] = LayoutOf(description, column, quirks);
    slots_.push_back({.c_type = c_type, .width = width, .decoder = Decoder(column, c_type)});
  }
}

RowReader::~RowReader() {
  if (!is_bound_) return;
  SQLFreeStmt(statement_.get(), SQL_UNBIND);
  SQLSetStmtAttrW(statement_.get(), SQL_ATTR_ROWS_FETCHED_PTR, nullptr, 0);
}

Result<> RowReader::Bind() {
  is_bound_ = true;
  const std::span bound(slots_.begin(), std::ranges::find(slots_, 0U, &Slot::width));
  std::size_t row_width = 1;
  for (const Slot& slot : bound) row_width += slot.width + sizeof(SQLLEN);
  const std::size_t rows =
      bound.size() < slots_.size() ? 1 : std::max(kBatchBytes / row_width, std::size_t{1});
  SQLHSTMT handle = statement_.get();
  HAUL_TRY(statement_.Check(SQLSetStmtAttrW(handle, SQL_ATTR_ROW_ARRAY_SIZE, Attribute(rows), 0)));
  HAUL_TRY(statement_.Check(SQLSetStmtAttrW(handle, SQL_ATTR_ROWS_FETCHED_PTR, &fetched_, 0)));
  SQLUSMALLINT number = 0;
  for (Slot& slot : bound) {
    slot.sizes.resize(rows);
    HAUL_TRY(statement_.Check(SQLBindCol(handle, ++number, slot.c_type,
                                         slot.values.Resize(rows * slot.width),
                                         static_cast<SQLLEN>(slot.width), slot.sizes.data())));
  }
  return {};
}

Result<bool> RowReader::Next(Batch& batch) {
  if (!is_bound_) HAUL_TRY(Bind());
  for (Slot& slot : slots_) slot.decoder.Clear();
  batch.rows = 0;
  for (std::size_t bytes = 0; bytes < kBatchBytes / 2 && !is_at_end_;) {
    is_at_end_ = !HAUL_TRY(statement_.HasData(SQLFetch(statement_.get())));
    if (is_at_end_) break;
    batch.rows += fetched_;
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      bytes += 8 * fetched_ + HAUL_TRY(slots_[i].sizes.empty() ? TakeInPieces(i) : TakeBound(i));
    }
  }
  batch.columns.clear();
  for (Slot& slot : slots_) batch.columns.push_back(HAUL_TRY(slot.decoder.Finish()));
  return batch.rows > 0;
}

Result<std::size_t> RowReader::TakeBound(std::size_t index) {
  Slot& slot = slots_[index];
  const bool varies = TerminatorOf(slot.c_type) > 0 || slot.c_type == SQL_C_BINARY;
  std::size_t bytes = 0;
  for (std::size_t row = 0; row < fetched_; ++row) {
    if (slot.sizes[row] == SQL_NULL_DATA) {
      slot.decoder.Null();
      continue;
    }
    const std::size_t size = varies ? static_cast<std::size_t>(slot.sizes[row]) : slot.width;
    if (size > slot.width - TerminatorOf(slot.c_type)) {
      return Fail({.fault = Fault::kIo,
                   .code = "SqlOperationFailed",
                   .where = "column " + Quote(columns_[index].name),
                   .message = "a value is longer than the ODBC driver said that any could be",
                   .remedy = "Cast the column to a longer type in a query."});
    }
    slot.decoder.Add({slot.values.data() + row * slot.width, size});
    bytes += size;
  }
  return bytes;
}

Result<std::size_t> RowReader::TakeInPieces(std::size_t index) {
  Slot& slot = slots_[index];
  Buffer& value = slot.values;
  value.Clear();
  for (bool is_whole = false; !is_whole;) {
    const std::size_t room = std::max(kLeastPiece, value.size());
    const std::size_t terminator = TerminatorOf(slot.c_type);
    SQLLEN rest = 0;
    const SQLRETURN code =
        SQLGetData(statement_.get(), static_cast<SQLUSMALLINT>(index + 1), slot.c_type,
                   value.Room(room + terminator), static_cast<SQLLEN>(room + terminator), &rest);
    if (!HAUL_TRY(statement_.HasData(code))) break;
    if (rest == SQL_NULL_DATA) {
      slot.decoder.Null();
      return 0;
    }
    // FreeTDS may fill the room, and count only that, when there is more.
    is_whole = rest >= 0 && (std::cmp_less(rest, room) || code == SQL_SUCCESS);
    value.SetEnd(value.end() + (is_whole ? std::min(static_cast<std::size_t>(rest), room) : room));
  }
  slot.decoder.Add(View(value));
  return value.size();
}

}  // namespace haul::odbc
