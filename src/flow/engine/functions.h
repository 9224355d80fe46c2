#pragma once

// C++ that a flow's SQL may call. Types are as SQL spells them: `VARCHAR`, `DECIMAL(9,2)[]`.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "flow/engine/vector.h"

namespace haul::flow {

struct ScalarFunction {
  std::string name;                     ///< A plain word. There are no overloads.
  std::vector<std::string> parameters;  ///< `ANY` takes every type.
  std::string rest;                     ///< The type of any number of further ones, if allowed.
  std::string result;

  /// Otherwise DuckDB may skip a call with a NULL. It need not: `call` must always look for those.
  bool heeds_nulls = false;
  /// It counts, or gives other results each time. DuckDB then neither folds nor moves it.
  bool is_volatile = false;

  /// Sets a row of `result` for each of `arguments`. Many threads call it at once.
  std::function<Result<>(const Chunk& arguments, Vector& result)> call;
};

/// As DuckDB's C API has it; each call's first argument is of no use. A state is plain data,
/// aligned to 8 bytes. DuckDB 1.5 miscalls one that has an ORDER BY, or whose window is a whole
/// partition or has no order.
struct AggregateFunction {
  using Handle = duck::Handle;
  using Index = duck::Index;

  std::string name;
  std::string parameter;
  std::string result;
  Index (*state_size)(Handle) = nullptr;
  void (*start)(Handle, Handle state) = nullptr;
  void (*update)(Handle, Handle chunk, Handle* states) = nullptr;
  void (*combine)(Handle, Handle* from, Handle* into, Index count) = nullptr;
  void (*finish)(Handle, Handle* states, Handle vector, Index count, Index first_row) = nullptr;
};

/// One thread's share of a scan. Fills a chunk and returns its rows, which are 0 only at the end.
using ScanPart = std::move_only_function<Result<std::size_t>(const Chunk& chunk)>;

/// One reading of a TableFunction.
class Scan {
 public:
  virtual ~Scan() = default;

  /// How many parts could be kept busy.
  [[nodiscard]] virtual std::size_t threads() const = 0;
  virtual ScanPart NewPart() = 0;
};

/// Rows for `FROM name()`.
struct TableFunction {
  struct Column {
    std::string name;
    std::string type;
  };

  std::string name;
  std::vector<Column> columns;
  std::int64_t estimated_rows = 0;

  /// The scan's chunks have only the columns that are `wanted`, in that order.
  std::function<Result<std::unique_ptr<Scan>>(const std::vector<std::size_t>& wanted)> open;
};

}  // namespace haul::flow
