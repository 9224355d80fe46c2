#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "flow/script/syntax.h"

namespace haul::flow {

struct Token {
  enum class Kind : std::uint8_t {
    kWord,
    kBracedName,
    kNumber,
    kString,
    /// The text before a `{` in double quotes. The tokens of an expression and a `}` follow, then
    /// another of these, or a kString with the rest.
    kTemplateText,
    kParameter,
    kMatched,
    kSymbol,
    kEnd,
  };

  Kind kind = Kind::kEnd;
  std::string text;  ///< Without quotes, braces, escapes or a leading `$`.
  Place place;
};

/// The last token is a kEnd.
Result<std::vector<Token>> Tokenise(std::string_view script);

/// The error for what passes kMaxNesting.
std::unexpected<Error> TooDeep(Place place);

}  // namespace haul::flow
