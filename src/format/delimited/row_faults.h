#pragma once

// What to tell a user about a row that cannot be read. `text` is the row as written.

#include <cstdint>
#include <string_view>

#include "base/error.h"
#include "format/delimited/dialect.h"

namespace haul::delimited {

/// `flaw` is Tokens::kTextAfterQuote or Tokens::kUnclosedQuote.
Error BrokenQuote(std::uint32_t flaw, std::string_view text, const Dialect& dialect);
Error TooManyFields(std::size_t fields, std::size_t width, std::string_view text);
Error TooFewFields(std::size_t fields, std::size_t width, std::string_view text);
Error CutOff(std::size_t fields, std::size_t width, std::string_view text);
Error NotUtf8(std::string_view text);

}  // namespace haul::delimited
