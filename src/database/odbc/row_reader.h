#pragma once

#include <memory>
#include <span>
#include <vector>

#include "database/odbc/decoder.h"
#include "database/odbc/statement.h"

namespace haul::odbc {

/// Fetches the rows of a statement's current result: in blocks if every column has a known width,
/// and else one at a time, with each value from the first long one on in as many pieces as it
/// takes.
class RowReader {
 public:
  RowReader(Statement& statement, std::span<const Description> descriptions);
  ~RowReader();
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;

  [[nodiscard]] const SqlColumns& columns() const { return columns_; }

  Result<bool> Next(Batch& batch);

 private:
  struct Slot {
    SQLSMALLINT c_type;
    std::size_t width;  ///< Of a value and its terminator. 0 if there is no limit.
    Decoder decoder;
    Buffer values;
    std::vector<SQLLEN> sizes;  ///< Empty unless the column is bound.
  };

  Result<> Bind();

  // Each returns the bytes that it took.
  Result<std::size_t> TakeBound(std::size_t index);
  Result<std::size_t> TakeInPieces(std::size_t index);

  Statement& statement_;
  SqlColumns columns_;
  std::vector<Slot> slots_;
  SQLULEN fetched_ = 0;
  bool is_bound_ = false;
  bool is_at_end_ = false;
};

}  // namespace haul::odbc
