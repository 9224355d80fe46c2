#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "database/table.h"
#include "database/tsql/tokens.h"

namespace haul::tsql {

/// A parser's place among tokens. It keeps the first error and then stands at the end, so that the
/// grammar need not pass errors up. A *phrase* is keywords or symbols, with spaces between them.
class Cursor {
 public:
  explicit Cursor(std::span<const Token> tokens);

  [[nodiscard]] const Token& Peek(std::size_t ahead = 0) const;
  [[nodiscard]] bool at_end() const { return Peek().form == Token::Form::kEnd; }
  const Token& Take();

  [[nodiscard]] bool Sees(std::string_view phrase) const { return LengthOf(phrase) > 0; }
  [[nodiscard]] bool SeesAny(std::initializer_list<std::string_view> phrases) const;
  bool Accept(std::string_view phrase);
  void Expect(std::string_view phrase);

  /// The first of them that is there, or an empty text.
  std::string_view AcceptAny(std::initializer_list<std::string_view> phrases);

  /// Whether a name comes next, and no reserved word.
  [[nodiscard]] bool SeesName() const;

  /// Likewise, and none of the words that are not reserved but start a clause or a statement.
  [[nodiscard]] bool SeesAlias() const;

  std::string Name();
  std::string Variable();
  SqlName ObjectName();
  std::vector<std::string> Names();  ///< `(a, b DESC)`.
  std::int64_t Integer();
  void SkipParentheses();

  /// One or more, with commas between them.
  template <typename Parse>
  auto List(Parse parse) {
    std::vector<decltype(parse(*this))> items;
    do {
      items.push_back(parse(*this));
    } while (Accept(","));
    return items;
  }

  /// Keeps a hostile text from overflowing the stack.
  template <typename Parse>
  auto Nested(Parse parse) {
    constexpr int kDeepest = 128;
    if (++depth_ > kDeepest) Refuse("a text that is nested so deeply");
    auto parsed = error_ ? decltype(parse(*this))() : parse(*this);
    --depth_;
    return parsed;
  }

  /// As it was written, from `first` to the last token that was taken.
  [[nodiscard]] std::string SourceFrom(const Token& first) const;

  void Refuse(std::string_view what);
  void RefuseAny(std::initializer_list<std::string_view> phrases);
  void Unexpected();

  /// `parsed`, if all tokens have gone into it.
  template <typename T>
  Result<T> Finish(T parsed) {
    if (!at_end()) Unexpected();
    if (error_) return Fail(*error_);
    return parsed;
  }

 private:
  [[nodiscard]] std::size_t LengthOf(std::string_view phrase) const;

  std::span<const Token> tokens_;
  Token end_;
  std::size_t next_ = 0;
  int depth_ = 0;
  std::optional<Error> error_;
};

}  // namespace haul::tsql
