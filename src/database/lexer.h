#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "database/dialect.h"

namespace haul {

struct Lexeme {
  enum class Sort : std::uint8_t { kWord, kQuoted, kMark };

  /// Whether it is one of these words or marks, in any letter case.
  [[nodiscard]] bool Is(std::initializer_list<std::string_view> choices) const;

  Sort sort = Sort::kMark;
  std::string_view text;  ///< A word may start with `@` or `$`.
};

/// Just enough of any dialect to tell its keywords from literals, names in quotes and comments.
std::vector<Lexeme> Lex(std::string_view sql, const Dialect& dialect);

bool HasWord(std::span<const Lexeme> lexemes, std::initializer_list<std::string_view> words);

}  // namespace haul
