#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace haul::tsql {

struct Token {
  enum class Form : std::uint8_t {
    kEnd,
    kWord,      ///< A keyword or a bare name, `#temp` too.
    kName,      ///< In brackets or quotes.
    kVariable,  ///< With its `@` or `@@`.
    kNumber,
    kBinary,  ///< The digits after `0x`.
    kText,
    kUnicodeText,
    kSymbol,
  };

  /// Whether it is this keyword, in any letter case, or this symbol.
  [[nodiscard]] bool Is(std::string_view spelling) const;
  [[nodiscard]] bool is_name() const { return form == Form::kWord || form == Form::kName; }
  [[nodiscard]] bool is_text() const { return form == Form::kText || form == Form::kUnicodeText; }

  Form form = Form::kEnd;
  std::string text;         ///< Without quotes and escapes.
  std::string_view source;  ///< As it was written.
  int line = 1;
};

/// Whose quotes a text has.
enum class Quoting : std::uint8_t {
  kSqlServer,  ///< `[name]` and `"name"`.
  kStandard,   ///< `"name"`. A bracket is a symbol.
  kMySql,      ///< `` `name` `` and `"text"`, backslashes in text, and `#` comments.
};

/// Leaves comments out. The last token is a kEnd. Fails if a quote or a comment is not closed.
Result<std::vector<Token>> Tokenise(std::string_view text, Quoting quoting = Quoting::kSqlServer);

}  // namespace haul::tsql
