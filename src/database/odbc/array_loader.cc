#include "database/odbc/array_loader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "database/load/columns.h"

namespace haul::odbc {
namespace {

constexpr std::size_t kRowsPerInsert = 10'000;
constexpr std::size_t kBytesPerInsert = 4 << 20;

/// The distance between the values of an array. ODBC fixes it for all but text and bytes.
std::size_t StrideOf(SQLSMALLINT c_type, std::size_t longest) {
  switch (c_type) {
    case SQL_C_CHAR:
    case SQL_C_WCHAR:
    case SQL_C_BINARY:
      return longest + sizeof(SQLWCHAR);
    case SQL_C_TYPE_DATE:
      return sizeof(SQL_DATE_STRUCT);
    case SQL_C_TYPE_TIMESTAMP:
      return sizeof(SQL_TIMESTAMP_STRUCT);
    default:
      return 8;
  }
}

std::size_t SizeOf(const Cell& cell) { return cell ? cell->size() : 0; }

}  // namespace

ArrayLoader::ArrayLoader(const SqlColumns& columns, std::size_t most_rows, std::size_t most_bytes)
    : most_rows_(most_rows), most_bytes_(most_bytes) {
  for (const SqlColumn& column : columns) {
    columns_.push_back(
        {.column = column, .encode = {column.type, ParameterTypeOf(column.type.kind)}});
  }
}

Result<> ArrayLoader::Add(const Batch& batch) {
  for (auto&& [gathered, column] : std::views::zip(columns_, batch.columns)) {
    gathered.cells = gathered.encode(column);
  }
  for (std::size_t row = 0; row < batch.rows; ++row) {
    std::size_t width = 0;
    for (const Gathered& column : columns_) {
      width += sizeof(SQLLEN) + std::max(column.longest, SizeOf(column.cells[row]));
    }
    if (rows_ == most_rows_ || (rows_ + 1) * width > most_bytes_) HAUL_TRY(Flush());
    for (Gathered& column : columns_) {
      const Cell& cell = column.cells[row];
      if (cell) column.values.Append(*cell);
      column.sizes.push_back(cell ? std::ssize(*cell) : SQL_NULL_DATA);
      column.longest = std::max(column.longest, SizeOf(cell));
    }
    ++rows_;
  }
  return {};
}

Result<> ArrayLoader::Flush() {
  if (rows_ == 0) return {};
  HAUL_TRY(Send(std::exchange(rows_, 0)));
  for (Gathered& column : columns_) {
    column.values.Clear();
    column.sizes.clear();
    column.longest = 0;
  }
  return {};
}

Result<> ArrayLoader::BindArrays(Statement& statement) {
  SQLUSMALLINT number = 0;
  for (Gathered& column : columns_) {
    const SQLSMALLINT c_type = ParameterTypeOf(column.column.type.kind);
    const std::size_t stride = StrideOf(c_type, column.longest);
    char* to = column.array.Resize(column.sizes.size() * stride);
    std::ranges::fill(column.array, '\0');
    const char* from = column.values.data();
    for (const SQLLEN size : column.sizes) {
      if (size > 0)
        std::memcpy(to, std::exchange(from, from + size), static_cast<std::size_t>(size));
      to += stride;
    }
    const auto shape =
        ParameterShape::Of(column.column, column.longest, statement.link().is_microsoft());
    HAUL_TRY(statement.Check(SQLBindParameter(statement.get(), ++number, SQL_PARAM_INPUT, c_type,
                                              shape.sql_type, shape.size, shape.fraction_digits,
                                              column.array.data(), static_cast<SQLLEN>(stride),
                                              column.sizes.data())));
  }
  return {};
}

InsertLoader::InsertLoader(Link& link, const Dialect& dialect, const LoadTarget& target)
    : ArrayLoader(
          target.columns,
          target.batch_rows > 0 ? static_cast<std::size_t>(target.batch_rows) : kRowsPerInsert,
          kBytesPerInsert),
      statement_(link),
      sql_(fmt::format("INSERT INTO {} ({}) VALUES ({})", dialect.Quoted(target.table),
                       ColumnList(target.columns, dialect), Placeholders(target.columns.size()))) {
  // A driver without arrays refuses this, or warns that it has changed the number.
  if (SQLSetStmtAttrW(statement_.get(), SQL_ATTR_PARAMSET_SIZE, Attribute(2), 0) != SQL_SUCCESS) {
    SendRowsSingly();
  }
}

Result<> InsertLoader::Send(std::size_t rows) {
  const SQLRETURN code =
      SQLSetStmtAttrW(statement_.get(), SQL_ATTR_PARAMSET_SIZE, Attribute(rows), 0);
  if (code != SQL_SUCCESS && rows > 1) {
    return Fail(SqlError("HY000",
                         fmt::format("the ODBC driver does not take {} rows at once", rows),
                         "Lower writeBatchSize."));
  }
  if (!sql_.empty()) HAUL_TRY(statement_.Prepare(std::exchange(sql_, "")));
  HAUL_TRY(BindArrays(statement_));
  HAUL_TRY(statement_.ExecutePrepared());
  return statement_.SkipResults();
}

std::string Placeholders(std::size_t count) {
  return fmt::to_string(fmt::join(std::views::repeat('?', count), ", "));
}

}  // namespace haul::odbc
