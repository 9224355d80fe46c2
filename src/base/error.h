#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <utility>

namespace haul {

/// What callers decide on. Nobody parses an error's text.
enum class Fault : std::uint8_t {
  kBadDefinition,    ///< The factory or the command line is wrong.
  kUnsupported,      ///< The definition asks for something that haul lacks.
  kMissing,          ///< The definition names something that the factory does not have.
  kNeedsCredential,  ///< The user must supply a secret or a binding, or allow `--live`.
  kBadData,          ///< The source's content cannot be copied as asked.
  kNotFound,
  kDenied,
  kInvalidName,  ///< The sink does not take a file of this name.
  kIo,
  kInconsistent,  ///< A source changed under the copy, or the sink is not what was written.
  kTooNarrow,     ///< A value needs a wider sink column; the copy plans again.
  kCancelled,
  kTimedOut,
  kInternal,
};

struct Error {
  Fault fault = Fault::kInternal;
  std::string code;     ///< ADF's name for the error, such as `TypeConversionFailure`.
  std::string where;    ///< A file and JSON path, or a file, line and column.
  std::string message;  ///< One sentence, without its full stop.
  std::string remedy;   ///< Whole sentences, in the pipeline's own property names.

  /// "where: message. remedy"
  [[nodiscard]] std::string Describe() const;

  /// The same error, placed inside something larger: "outer, where".
  [[nodiscard]] Error Within(const std::string& outer) const;
};

template <typename T = void>
using Result = std::expected<T, Error>;

inline std::unexpected<Error> Fail(Error error) { return std::unexpected(std::move(error)); }

/// Places a result's error, if it has one, inside `outer`.
template <typename T>
Result<T> Within(const std::string& outer, Result<T> result) {
  if (!result) return Fail(result.error().Within(outer));
  return result;
}

}  // namespace haul

/// Yields the value of a Result, or returns its error from the enclosing function.
#define HAUL_TRY(...) HAUL_TRY_AS(HAUL_JOIN(haul_result_, __COUNTER__), __VA_ARGS__)
#define HAUL_TRY_AS(result, ...)                                   \
  __extension__({                                                  \
    auto result = (__VA_ARGS__);                                   \
    if (!(result)) return ::haul::Fail(std::move(result).error()); \
    *std::move(result);                                            \
  })
#define HAUL_JOIN(a, b) HAUL_JOIN_EXPANDED(a, b)
#define HAUL_JOIN_EXPANDED(a, b) a##b
