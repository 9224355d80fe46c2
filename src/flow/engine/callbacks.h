#pragma once

// Between DuckDB's C callbacks and the functions of functions.h.

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "flow/engine/functions.h"

namespace haul::flow {

/// DuckDB carries only a message out of a callback. This keeps the first whole Error.
class FirstError {
 public:
  void Keep(const Error& error) {
    const std::scoped_lock lock(mutex_);
    if (!error_) error_ = error;
  }
  std::optional<Error> Take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(error_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  std::optional<Error> error_;
};

/// Makes the type that SQL spells so. It lasts as long as the connection.
using TypeMaker = std::function<Result<duck::Handle>(const std::string& sql)>;

Result<> Register(duck::Handle connection, ScalarFunction function, const TypeMaker& type_of,
                  FirstError& errors);
Result<> Register(duck::Handle connection, const AggregateFunction& function,
                  const TypeMaker& type_of, FirstError& errors);
Result<> Register(duck::Handle connection, TableFunction function, const TypeMaker& type_of,
                  FirstError& errors);

}  // namespace haul::flow
