#include "database/tsql/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace haul::tsql {
namespace {

using Form = Token::Form;

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";  // Pasted text often has them.

bool IsWordPart(char c) {
  return IsLetter(c) || IsDigit(c) || std::string_view("_@#$").contains(c) ||
         static_cast<unsigned char>(c) >= 0x80;
}

bool IsHexDigit(char c) { return IsDigit(c) || (ToLower(c) >= 'a' && ToLower(c) <= 'f'); }

/// What a backslash and `c` stand for in MySQL.
std::string Unescaped(char c) {
  constexpr std::string_view kLetters = "0bnrtZ";
  constexpr std::array kMeanings = {'\0', '\b', '\n', '\r', '\t', '\x1a'};
  if (c == '%' || c == '_') return {'\\', c};
  return {kLetters.contains(c) ? kMeanings.at(kLetters.find(c)) : c};
}

class Scanner {
 public:
  Scanner(std::string_view text, Quoting quoting) : rest_(text), quoting_(quoting) {
    Consume(rest_, "\xEF\xBB\xBF");
  }

  Result<Token> Next() {
    const char* blank = rest_.data();
    const bool is_closed = SkipBlanks();
    line_ += static_cast<int>(std::count(blank, rest_.data(), '\n'));
    if (!is_closed) return Unclosed("a comment");
    Token token{.source = rest_, .line = line_};
    if (!rest_.empty() && !Scan(token)) return Unclosed("a quote");
    token.source.remove_suffix(rest_.size());
    line_ += static_cast<int>(std::ranges::count(token.source, '\n'));
    return token;
  }

 private:
  [[nodiscard]] char At(std::size_t i) const { return i < rest_.size() ? rest_[i] : '\0'; }

  [[nodiscard]] std::unexpected<Error> Unclosed(std::string_view what) const {
    return Fail({.fault = Fault::kBadDefinition,
                 .code = "SqlOperationFailed",
                 .where = fmt::format("line {}", line_),
                 .message = fmt::format("{} is not closed", what)});
  }

  std::string_view Take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::size_t EndOf(std::size_t from, bool (*belongs)(char)) const {
    while (belongs(At(from))) ++from;
    return from;
  }

  bool SkipBlanks() {
    while (true) {
      Take(rest_.find_first_not_of(" \t\r\n\f\v"));
      if (rest_.starts_with("--") || (quoting_ == Quoting::kMySql && At(0) == '#')) {
        Take(rest_.find('\n'));
      } else if (rest_.starts_with("/*")) {
        if (!SkipComment()) return false;
      } else if (!Consume(rest_, kNoBreakSpace)) {
        return true;
      }
    }
  }

  /// Comments nest.
  bool SkipComment() {
    int depth = 0;
    for (std::size_t at = 0; at < rest_.size(); ++at) {
      const std::string_view pair = rest_.substr(at, 2);
      if (pair != "/*" && pair != "*/") continue;
      depth += pair == "/*" ? 1 : -1;
      ++at;
      if (depth == 0) return !Take(at + 1).empty();
    }
    return false;
  }

  bool Scan(Token& token) {
    const char c = At(0);
    if (ToUpper(c) == 'N' && At(1) == '\'') {
      Take(1);
      return ScanQuoted(Form::kUnicodeText, '\'', token);
    }
    if (c == '\'' || (c == '"' && quoting_ == Quoting::kMySql)) {
      return ScanQuoted(Form::kText, c, token);
    }
    if (c == '"' || (c == '`' && quoting_ == Quoting::kMySql)) {
      return ScanQuoted(Form::kName, c, token);
    }
    if (c == '[' && quoting_ == Quoting::kSqlServer) return ScanQuoted(Form::kName, ']', token);
    ScanBare(token);
    return true;
  }

  void ScanBare(Token& token) {
    constexpr auto kPairs = std::to_array<std::string_view>(
        {"<>", "!=", "<=", ">=", "!<", "!>", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "::"});
    const char c = At(0);
    if (c == '0' && ToLower(At(1)) == 'x') {
      Take(2);
      token.form = Form::kBinary;
      token.text = Take(EndOf(0, IsHexDigit));
    } else if (IsDigit(c) || (c == '.' && IsDigit(At(1)))) {
      token.form = Form::kNumber;
      token.text = Take(EndOfNumber());
    } else if (IsWordPart(c)) {
      token.form = c == '@' ? Form::kVariable : Form::kWord;
      const std::string_view word = rest_.substr(0, EndOf(0, IsWordPart));
      token.text = Take(std::min(word.size(), word.find(kNoBreakSpace)));
    } else {
      token.form = Form::kSymbol;
      token.text = Take(std::ranges::contains(kPairs, rest_.substr(0, 2)) ? 2 : 1);
    }
  }

  [[nodiscard]] std::size_t EndOfNumber() const {
    std::size_t end = EndOf(0, IsDigit);
    if (At(end) == '.') end = EndOf(end + 1, IsDigit);
    const std::size_t exponent = end + (At(end + 1) == '+' || At(end + 1) == '-' ? 2 : 1);
    return ToLower(At(end)) == 'e' && IsDigit(At(exponent)) ? EndOf(exponent, IsDigit) : end;
  }

  bool ScanQuoted(Form form, char close, Token& token) {
    token.form = form;
    const bool has_escapes = quoting_ == Quoting::kMySql && token.is_text();
    for (std::size_t at = 1; at < rest_.size(); ++at) {
      if (has_escapes && rest_[at] == '\\') {
        token.text += Unescaped(At(++at));
      } else if (rest_[at] != close) {
        token.text += rest_[at];
      } else if (At(at + 1) == close) {
        token.text += rest_[at++];
      } else {
        return !Take(at + 1).empty();
      }
    }
    return false;
  }

  std::string_view rest_;
  Quoting quoting_;
  int line_ = 1;
};

}  // namespace

bool Token::Is(std::string_view spelling) const {
  return (form == Form::kWord || form == Form::kSymbol) && EqualsIgnoringCase(text, spelling);
}

Result<std::vector<Token>> Tokenise(std::string_view text, Quoting quoting) {
  Scanner scanner(text, quoting);
  std::vector<Token> tokens;
  do {
    tokens.push_back(HAUL_TRY(scanner.Next()));
  } while (tokens.back().form != Form::kEnd);
  return tokens;
}

}  // namespace haul::tsql
