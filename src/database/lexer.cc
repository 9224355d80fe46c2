#include "database/lexer.h"

#include <algorithm>

#include "base/text.h"

namespace haul {
namespace {

// Each function gives the size of what `sql` starts with. What is not closed runs to the end.

bool IsInWord(char c) { return IsLetter(c) || IsDigit(c) || c == '_' || (c & 0x80) != 0; }

std::size_t Past(std::string_view sql, std::string_view mark, std::size_t from) {
  return std::min(sql.find(mark, from), sql.size() - mark.size()) + mark.size();
}

std::size_t SizeOfComment(std::string_view sql, bool nests) {
  if (sql.starts_with("--")) return Past(sql, "\n", 0);
  if (!sql.starts_with("/*")) return 0;
  std::size_t at = 2;
  for (int depth = 1; depth > 0 && at < sql.size();) {
    const std::string_view pair = sql.substr(at, 2);
    const int change = static_cast<int>(nests && pair == "/*") - static_cast<int>(pair == "*/");
    depth += change;
    at += change == 0 ? 1 : 2;
  }
  return at;
}

std::size_t SizeInQuotes(std::string_view sql, char close, bool has_escapes) {
  for (std::size_t at = 1; at < sql.size(); ++at) {
    if (sql[at] == close && (at + 1 == sql.size() || sql[at + 1] != close)) return at + 1;
    if (sql[at] == close || (has_escapes && sql[at] == '\\')) ++at;
  }
  return sql.size();
}

std::size_t SizeOfWord(std::string_view sql) {
  const bool has_sigil = sql.size() > 1 && (sql[0] == '@' || sql[0] == '$');
  if (!IsInWord(sql[0]) && !has_sigil) return 0;
  const auto goes_on = [&](char c) { return IsInWord(c) || (c == '$' && sql[0] != '$'); };
  return static_cast<std::size_t>(std::find_if_not(sql.begin() + 1, sql.end(), goes_on) -
                                  sql.begin());
}

std::size_t SizeOfQuoted(std::string_view sql, const Dialect& dialect) {
  if (sql[0] == '\'' || sql[0] == '"')
    return SizeInQuotes(sql, sql[0], dialect.has_backslash_escapes);
  if (sql[0] == dialect.open_quote) return SizeInQuotes(sql, dialect.close_quote, false);
  // PostgreSQL's E'\'' and $tag$...$tag$.
  if (sql.starts_with("E'") || sql.starts_with("e'")) {
    return 1 + SizeInQuotes(sql.substr(1), '\'', true);
  }
  const std::size_t tag = sql[0] == '$' ? SizeOfWord(sql) : 0;
  if (tag == 0 || tag == sql.size() || sql[tag] != '$') return 0;
  return Past(sql, sql.substr(0, tag + 1), tag + 1);
}

}  // namespace

bool Lexeme::Is(std::initializer_list<std::string_view> choices) const {
  return std::ranges::any_of(
      choices, [&](std::string_view choice) { return EqualsIgnoringCase(choice, text); });
}

std::vector<Lexeme> Lex(std::string_view sql, const Dialect& dialect) {
  std::vector<Lexeme> lexemes;
  while (!(sql = Trim(sql)).empty()) {
    std::size_t size = SizeOfComment(sql, !dialect.has_backslash_escapes);
    if (size == 0) {
      const std::size_t quoted = SizeOfQuoted(sql, dialect);
      const std::size_t word = quoted > 0 ? 0 : SizeOfWord(sql);
      size = std::max({quoted, word, 1UZ});
      const Lexeme::Sort bare = word > 0 ? Lexeme::Sort::kWord : Lexeme::Sort::kMark;
      lexemes.emplace_back(quoted > 0 ? Lexeme::Sort::kQuoted : bare, sql.substr(0, size));
    }
    sql.remove_prefix(size);
  }
  return lexemes;
}

bool HasWord(std::span<const Lexeme> lexemes, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(lexemes, [&](const Lexeme& lexeme) { return lexeme.Is(words); });
}

}  // namespace haul
