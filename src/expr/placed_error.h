#pragma once

#include <expected>
#include <string_view>

#include "base/error.h"

namespace haul {

inline constexpr std::string_view kExpressionErrorCode = "InvalidTemplate";

/// An error at a place in a string of a definition.
struct PlacedError {
  Error cause;
  std::size_t offset = 0;

  /// With ADF's code, and a message that shows the place in `text`.
  [[nodiscard]] Error In(std::string_view text) const;
};

template <typename T = void>
using Placed = std::expected<T, PlacedError>;

/// Lets HAUL_TRY pass a PlacedError on.
inline std::unexpected<PlacedError> Fail(PlacedError error) {
  return std::unexpected(std::move(error));
}

template <typename T>
Placed<T> At(std::size_t offset, Result<T> result) {
  if (!result) return Fail(PlacedError{.cause = std::move(result).error(), .offset = offset});
  return *std::move(result);
}

}  // namespace haul
