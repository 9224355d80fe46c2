#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "flow/script/syntax.h"

namespace haul::flow {

class Engine;

/// Values that became NULL because they did not convert.
struct FailedConversions {
  std::string step;
  std::string column;  ///< Empty for a condition.
  std::int64_t count = 0;
};

/// A call that hashes in a way which may not be ADF's: it has a decimal or a nested value.
struct OwnDigest {
  std::string step;
  std::string function;
  Place place;
};

/// What the expressions of one run, or one rehearsal, share. Binding is for one thread at a time.
class Environment {
 public:
  using Time = std::chrono::system_clock::time_point;
  using Counter = std::shared_ptr<std::atomic<std::int64_t>>;

  /// Without an engine it is a rehearsal. With one, binding defines there the functions that its
  /// SQL calls, and asks it for constants. `start` is what `currentUTC()` gives.
  explicit Environment(Engine* engine = nullptr, std::span<const LibraryFunction> library = {},
                       Time start = std::chrono::system_clock::now())
      : engine_(engine), library_(library), start_(start) {}

  /// So far, and only those above zero.
  [[nodiscard]] std::vector<FailedConversions> Failures() const;
  /// A rehearsal misses those of drifted columns, whose types it does not know.
  [[nodiscard]] const std::vector<OwnDigest>& own_digests() const { return own_digests_; }

  // For the binder.

  [[nodiscard]] Engine* engine() const { return engine_; }
  [[nodiscard]] std::span<const LibraryFunction> library() const { return library_; }
  [[nodiscard]] Time start() const { return start_; }

  Counter CounterFor(const std::string& step, const std::string& column);
  void Note(OwnDigest digest);

  /// A plain word that starts with `stem`, and is the same just when `stem` and `variant` are.
  std::string NameFor(const std::string& stem, const std::string& variant);

  /// The one VARCHAR that `select` yields. There must be an engine.
  Result<std::optional<std::string>> Ask(const std::string& select);

 private:
  Engine* engine_;
  std::span<const LibraryFunction> library_;
  Time start_;
  std::map<std::pair<std::string, std::string>, Counter> counters_;
  std::vector<OwnDigest> own_digests_;
  std::map<std::string, std::size_t> variants_;
  std::map<std::string, std::optional<std::string>> answers_;
};

}  // namespace haul::flow
