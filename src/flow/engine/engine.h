#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "base/error.h"
#include "flow/engine/functions.h"

namespace haul::flow {

struct EngineOptions {
  std::size_t threads = 1;
  std::int64_t memory_bytes = std::int64_t{1} << 30;  ///< What is more goes to a temporary folder.
  bool keeps_filters_in_place = false;  ///< Slower, but each subquery then yields all its rows.
  Cancellation cancellation;
};

/// A DuckDB of one flow's own, in UTC. Its SQL can reach neither files nor the network.
/// One thread at a time may use it.
class Engine {
 public:
  using TextRow = std::vector<std::optional<std::string>>;

  static Result<std::unique_ptr<Engine>> Open(const EngineOptions& options = {});

  virtual ~Engine() = default;

  /// Does nothing if it has one of that name. A function's error becomes that of its query.
  virtual Result<> Define(ScalarFunction function) = 0;
  virtual Result<> Define(AggregateFunction function) = 0;
  virtual Result<> Define(TableFunction function) = 0;

  /// Runs statements to their end, on all threads.
  virtual Result<> Execute(const std::string& sql) = 0;

  /// Hands over a query's rows in order, as they come. `take` must not use the engine.
  virtual Result<> Stream(const std::string& sql,
                          const std::function<Result<>(const Chunk&)>& take) = 0;

  /// All rows of a query, whose columns must be VARCHAR.
  Result<std::vector<TextRow>> Texts(const std::string& sql);
};

}  // namespace haul::flow
