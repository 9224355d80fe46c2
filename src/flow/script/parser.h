#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flow/script/syntax.h"
#include "flow/script/tokens.h"

namespace haul::flow {

/// Reads expressions, arguments and types from tokens, by recursive descent.
class Parser {
 public:
  explicit Parser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  Result<Syntax> ReadExpression();
  Result<Syntax> ReadCall();
  Result<Syntax> ReadDeclaration();
  Result<Syntax> ReadType();
  Result<std::string> ReadName();
  /// Items between commas, and then `closer`.
  Result<std::vector<Syntax>> ReadList(Result<Syntax> (Parser::*read)(), std::string_view closer);

  [[nodiscard]] const Token& Peek(std::size_t ahead = 0) const;
  /// Whether a token is this symbol or word.
  [[nodiscard]] bool Sees(std::string_view text, std::size_t ahead = 0) const;
  bool Accept(std::string_view text);
  Result<> Expect(std::string_view text);
  [[nodiscard]] bool IsAtEnd() const { return Peek().kind == Token::Kind::kEnd; }
  [[nodiscard]] std::unexpected<Error> Unexpected(std::string_view wanted) const;

 private:
  Result<Syntax> ReadOperations(int lowest_precedence);
  Result<Syntax> ReadUnary();
  Result<Syntax> ReadSelectors(Syntax subject);
  Result<Syntax> ReadPrimary();
  Result<Syntax> ReadNamed();
  Result<Syntax> ReadInterpolation();
  Result<Syntax> ReadCollection();
  Result<Syntax> ReadArgument();
  Result<Syntax> ReadElementType();
  Result<Syntax> Nested(Result<Syntax> (Parser::*read)());

  [[nodiscard]] bool SeesName() const;
  /// The next token as a node.
  Syntax Leaf(Syntax::Kind kind);

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace haul::flow
