#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/cancellation.h"

namespace haul {

/// Takes one POST, on a free port of the loopback interface, at a path that cannot be guessed.
class CallbackListener {
 public:
  static constexpr std::size_t kMostBodyBytes = 4 << 20;

  /// It listens until it is destroyed.
  static Result<std::unique_ptr<CallbackListener>> Start();

  virtual ~CallbackListener() = default;

  [[nodiscard]] virtual std::string url() const = 0;

  /// The body of the first call, which may have come already. Nothing if none comes in time.
  virtual Result<std::optional<std::string>> Await(Cancellation::Clock::duration patience,
                                                   const Cancellation& cancellation) = 0;
};

}  // namespace haul
