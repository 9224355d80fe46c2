#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"

namespace haul {

inline constexpr std::size_t kMaxExpressionSize = 8192;

struct Expression {
  enum class Form : std::uint8_t {
    kLiteral,        ///< `value`.
    kCall,           ///< `value` names the function, and `operands` are its arguments.
    kSelect,         ///< `operands[0][operands[1]]`; `a.b` is `a['b']`.
    kSelectOrNull,   ///< The same, after a `?`.
    kInterpolation,  ///< The text of all `operands`, joined.
  };

  Form form = Form::kLiteral;
  Json value;
  std::vector<Expression> operands;
  std::size_t offset = 0;  ///< In the string that was parsed.
};

/// Parses any string of a definition: plain text, `@expression` or text with `@{expression}`.
Result<Expression> ParseString(std::string_view text);

/// An error that points at `offset` in the expression `text`.
Error ExpressionError(std::string_view text, std::size_t offset, const std::string& message);

}  // namespace haul
