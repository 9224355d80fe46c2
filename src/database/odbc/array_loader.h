#pragma once

#include <vector>

#include "database/connection.h"
#include "database/odbc/encoder.h"
#include "database/odbc/statement.h"

namespace haul::odbc {

/// Gathers rows into arrays of parameters, and has them sent when there are enough.
class ArrayLoader : public Loader {
 public:
  Result<> Add(const Batch& batch) override;
  Result<> Finish() override { return Flush(); }

 protected:
  /// Each value of an array is as wide as the widest. `most_bytes` bounds that.
  ArrayLoader(const SqlColumns& columns, std::size_t most_rows, std::size_t most_bytes);

  virtual Result<> Send(std::size_t rows) = 0;

  /// For Send(): as the parameters from 1 on.
  Result<> BindArrays(Statement& statement);

  void SendRowsSingly() { most_rows_ = 1; }

 private:
  struct Gathered {
    SqlColumn column;
    Encoder encode;
    std::span<const Cell> cells;  ///< Of the batch that is being added.
    Buffer values;                ///< Side by side.
    std::vector<SQLLEN> sizes;
    std::size_t longest = 0;
    Buffer array;
  };

  Result<> Flush();

  std::vector<Gathered> columns_;
  std::size_t rows_ = 0;
  std::size_t most_rows_;
  std::size_t most_bytes_;
};

/// Loads by a prepared INSERT.
class InsertLoader final : public ArrayLoader {
 public:
  InsertLoader(Link& link, const Dialect& dialect, const LoadTarget& target);

 protected:
  Result<> Send(std::size_t rows) override;

 private:
  Statement statement_;
  std::string sql_;  // Empty once it is prepared.
};

/// `?, ?`.
std::string Placeholders(std::size_t count);

}  // namespace haul::odbc
