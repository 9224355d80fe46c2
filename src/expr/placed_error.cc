#include "expr/placed_error.h"

#include <fmt/format.h>

#include "base/text.h"
#include "expr/utf16.h"

namespace haul {

Error PlacedError::In(std::string_view text) const {
  // Quote() keeps the start of a long text, so a late place needs a later start.
  constexpr std::int64_t kLatestPlace = 80;
  constexpr std::int64_t kLeadIn = 40;
  const std::int64_t place = Utf16Length(text.substr(0, offset));
  const std::string excerpt = place <= kLatestPlace
                                  ? Quote(text)
                                  : "..." + Quote(Utf16Slice(text, place - kLeadIn, INT64_MAX));
  Error error = cause;
  error.code = kExpressionErrorCode;
  error.message = fmt::format("{}, at character {} of {}", cause.message, place + 1, excerpt);
  return error;
}

}  // namespace haul
