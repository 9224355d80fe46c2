#pragma once

#include <string_view>
#include <vector>

#include "expr/functions.h"
#include "expr/placed_error.h"

namespace haul {

inline constexpr std::size_t kMaxExpressionSize = 8192;
inline constexpr int kMaxExpressionDepth = 128;

struct Selector;

/// A literal or a call, and the selectors that follow it.
struct Expression {
  Value literal;                       ///< Null for a call.
  const Function* function = nullptr;  ///< It takes as many arguments as there are.
  std::vector<Expression> arguments;
  std::vector<Selector> selectors;
  std::size_t offset = 0;  ///< In the string that was parsed.
  std::size_t end = 0;

  /// Its value, if it is a literal and nothing more.
  [[nodiscard]] const Json* Constant() const;
};

/// `[key]`; `.name` is `['name']`.
struct Selector {
  Expression key;
  bool is_optional = false;  ///< After a `?`.
};

/// Parses any string of a definition: plain text, `@expression`, or text with `@{expression}`,
/// which becomes a call of concat().
Placed<Expression> ParseString(std::string_view text);

}  // namespace haul
