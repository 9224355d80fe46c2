#pragma once

// What the functions of the language agree on about values.

#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "expr/scope.h"

namespace haul {

inline constexpr std::size_t kMaxTextBytes = 64 << 20;
inline constexpr std::size_t kMaxStructureBytes = 256 << 20;

Value Share(Json value);

/// A part of `whole`, which it keeps alive.
inline Value PartOf(const Value& whole, const Json& part) { return {whole, &part}; }

/// The bytes of a value that is a string.
inline std::string_view TextOf(const Json& text) { return text.get_ref<const std::string&>(); }

/// Holds any number of a JSON value exactly, so that integers and floats compare rightly.
long double ExactNumberOf(const Json& number);

/// The value, if it is an integer that fits 64 bits with a sign.
std::optional<std::int64_t> IntegerOf(const Json& value);

/// Reads all of `text` as one finite number.
template <typename Number>
std::optional<Number> ParseNumber(std::string_view text) {
  if (Consume(text, "+") && text.starts_with('-')) return std::nullopt;
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

/// For a message: "a string", "null". The value itself may be a secret.
std::string_view TypeNameOf(const Json& value);

bool HoldsUnknown(const Json& value);

/// Deep equality, in which 4 is 4.0 and the order of an object's members does not count.
bool AreEqual(const Json& a, const Json& b);

/// The same for values that AreEqual().
std::size_t HashOf(const Json& value);

/// An error that depends on the values which an expression meets.
std::unexpected<Error> BadValue(std::string message, std::string remedy = {});

Result<> CheckTextSize(std::size_t bytes);

/// Adds up the parts of an array or object, so that one past the limits is refused unbuilt.
class StructureMeter {
 public:
  /// `depth` is the number of arrays and objects that will be around `part`.
  Result<> Add(const Json& part, int depth);

  /// For `count` values that hold `text_bytes` between them.
  Result<> AddScalars(std::size_t count, std::size_t text_bytes);

 private:
  std::size_t bytes_ = 0;
};

}  // namespace haul
