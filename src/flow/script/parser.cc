#include "flow/script/parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace haul::flow {
namespace {

using enum Syntax::Kind;

struct Operator {
  std::string_view symbol;
  std::string_view function;
  int precedence = 0;
};

constexpr int kLastAssociative = 2;
constexpr auto kOperators = std::to_array<Operator>({
    {.symbol = "||", .function = "or", .precedence = 1},
    {.symbol = "&&", .function = "and", .precedence = 2},
    {.symbol = "|", .function = "bitwiseOr", .precedence = 3},
    {.symbol = "^", .function = "bitwiseXor", .precedence = 4},
    {.symbol = "&", .function = "bitwiseAnd", .precedence = 5},
    {.symbol = "==", .function = "equals", .precedence = 6},
    {.symbol = "!=", .function = "notEquals", .precedence = 6},
    {.symbol = "===", .function = "equalsNullSafe", .precedence = 6},
    {.symbol = "<=>", .function = "equalsIgnoreCase", .precedence = 6},
    {.symbol = "<", .function = "lesser", .precedence = 7},
    {.symbol = "<=", .function = "lesserOrEqual", .precedence = 7},
    {.symbol = ">", .function = "greater", .precedence = 7},
    {.symbol = ">=", .function = "greaterOrEqual", .precedence = 7},
    {.symbol = "+", .function = "add", .precedence = 8},
    {.symbol = "-", .function = "minus", .precedence = 8},
    {.symbol = "*", .function = "multiply", .precedence = 9},
    {.symbol = "/", .function = "divide", .precedence = 9},
    {.symbol = "%", .function = "mod", .precedence = 9},
});

Result<Syntax> Adopt(Syntax parent, std::vector<Syntax> children) {
  for (const Syntax& child : children) parent.height = std::max(parent.height, child.height + 1);
  if (parent.height > kMaxNesting) return TooDeep(parent.place);
  parent.children = std::move(children);
  return parent;
}

/// A vector by moves; one in braces would copy whole trees.
template <typename... Nodes>
std::vector<Syntax> ListOf(Nodes... nodes) {
  std::vector<Syntax> list;
  (list.push_back(std::move(nodes)), ...);
  return list;
}

/// Flows compare hundreds of columns in one condition, which as a chain would be too deep.
Result<Syntax> Balance(const Syntax& operation, std::span<Syntax> operands) {
  if (operands.size() == 1) return std::move(operands.front());
  const std::size_t half = (operands.size() + 1) / 2;
  Syntax left = HAUL_TRY(Balance(operation, operands.first(half)));
  Syntax right = HAUL_TRY(Balance(operation, operands.subspan(half)));
  return Adopt(operation, ListOf(std::move(left), std::move(right)));
}

}  // namespace

Result<Syntax> Parser::ReadExpression() { return ReadOperations(1); }

Result<Syntax> Parser::ReadOperations(int lowest_precedence) {
  Syntax left = HAUL_TRY(Nested(&Parser::ReadUnary));
  while (true) {
    const auto* found =
        std::ranges::find_if(kOperators, [&](const Operator& each) { return Sees(each.symbol); });
    if (found == kOperators.end() || found->precedence < lowest_precedence) return left;
    Syntax operation = Leaf(kCall);
    operation.text = found->function;
    std::vector<Syntax> operands = ListOf(std::move(left));
    do {
      operands.push_back(HAUL_TRY(ReadOperations(found->precedence + 1)));
    } while (found->precedence <= kLastAssociative && Accept(found->symbol));
    left = HAUL_TRY(Balance(operation, operands));
  }
}

Result<Syntax> Parser::ReadUnary() {
  if (!Sees("!") && !Sees("-")) return ReadSelectors(HAUL_TRY(ReadPrimary()));
  Syntax operation = Leaf(kCall);
  if (operation.text == "-" && Peek().kind == Token::Kind::kNumber) {
    return Syntax{.kind = kNumber, .text = "-" + Leaf(kNumber).text, .place = operation.place};
  }
  operation.text = operation.text == "!" ? "not" : "negate";
  Syntax operand = HAUL_TRY(Nested(&Parser::ReadUnary));
  return Adopt(std::move(operation), ListOf(std::move(operand)));
}

Result<Syntax> Parser::ReadSelectors(Syntax subject) {
  while (Sees("[") || Sees(".") || Sees("?")) {
    Syntax selector = {.kind = kField, .place = Peek().place};
    std::vector<Syntax> operands = ListOf(std::move(subject));
    if (Accept("[")) {
      selector.kind = kIndex;
      operands.push_back(HAUL_TRY(ReadExpression()));
      HAUL_TRY(Expect("]"));
    } else if (Accept("?")) {
      selector.kind = kTyped;
      operands.push_back(HAUL_TRY(ReadType()));
    } else {
      HAUL_TRY(Expect("."));
      selector.text = HAUL_TRY(ReadName());
    }
    subject = HAUL_TRY(Adopt(std::move(selector), std::move(operands)));
  }
  return subject;
}

Result<Syntax> Parser::ReadPrimary() {
  const Place place = Peek().place;
  switch (Peek().kind) {
    case Token::Kind::kNumber:
      return Leaf(kNumber);
    case Token::Kind::kString:
      return Leaf(kString);
    case Token::Kind::kParameter:
      return Leaf(kParameter);
    case Token::Kind::kMatched:
      return Leaf(kMatched);
    case Token::Kind::kTemplateText:
      return ReadInterpolation();
    case Token::Kind::kWord:
    case Token::Kind::kBracedName:
      return ReadNamed();
    default:
      break;
  }
  if (Sees("[")) return ReadCollection();
  if (Accept("#")) {
    std::string name = HAUL_TRY(ReadName());
    return Syntax{.kind = kVariable, .text = std::move(name), .place = place};
  }
  if (Accept("@")) {
    HAUL_TRY(Expect("("));
    std::vector<Syntax> fields = HAUL_TRY(ReadList(&Parser::ReadArgument, ")"));
    return Adopt({.kind = kStructure, .place = place}, std::move(fields));
  }
  if (!Accept("(")) return Unexpected("a value");
  Syntax enclosed = HAUL_TRY(ReadExpression());
  HAUL_TRY(Expect(")"));
  enclosed.is_enclosed = true;
  return enclosed;
}

Result<Syntax> Parser::ReadNamed() {
  const std::string word = Peek().kind == Token::Kind::kWord ? ToLower(Peek().text) : "";
  if (word == "true" || word == "false" || word == "null") {
    Syntax literal = Leaf(word == "null" ? kNull : kBoolean);
    literal.text = word;
    if (Accept("(")) HAUL_TRY(Expect(")"));
    return literal;
  }
  if (!word.empty() && Sees("(", 1)) return ReadCall();
  Syntax named = Leaf(kColumn);
  if (Accept("#")) {
    Syntax call = HAUL_TRY(ReadCall());
    call.kind = kCacheCall;
    call.qualifier = named.text;
    call.place = named.place;
    return call;
  }
  while (Accept("@")) {
    named.qualifier += (named.qualifier.empty() ? "" : "@") + named.text;
    named.text = HAUL_TRY(ReadName());
  }
  return named;
}

Result<Syntax> Parser::ReadCall() {
  if (Peek().kind != Token::Kind::kWord) return Unexpected("a function or transformation");
  Syntax call = Leaf(kCall);
  HAUL_TRY(Expect("("));
  std::vector<Syntax> arguments = HAUL_TRY(ReadList(&Parser::ReadArgument, ")"));
  return Adopt(std::move(call), std::move(arguments));
}

Result<Syntax> Parser::ReadInterpolation() {
  const Place place = Peek().place;
  std::vector<Syntax> parts;
  while (Peek().kind == Token::Kind::kTemplateText) {
    parts.push_back(Leaf(kString));
    parts.push_back(HAUL_TRY(ReadExpression()));
    if (!Accept("}")) return Unexpected("the } of an expression in double quotes");
  }
  parts.push_back(Leaf(kString));
  return Adopt({.kind = kInterpolation, .place = place}, std::move(parts));
}

Result<Syntax> Parser::ReadCollection() {
  Syntax collection = {.kind = kArray, .place = Peek().place};
  HAUL_TRY(Expect("["));
  std::vector<Syntax> elements;
  while (!Accept("]")) {
    if (!elements.empty() && !Accept(",")) return Unexpected("a comma or ]");
    elements.push_back(HAUL_TRY(ReadExpression()));
    if (elements.size() == 1 && Sees("->")) collection.kind = kMap;
    if (collection.kind == kArray) continue;
    HAUL_TRY(Expect("->"));
    elements.push_back(HAUL_TRY(ReadExpression()));
  }
  return Adopt(std::move(collection), std::move(elements));
}

Result<Syntax> Parser::ReadArgument() {
  if (SeesName() && Sees("as", 1)) return ReadDeclaration();
  if (SeesName() && Sees(":", 1)) {
    Syntax option = Leaf(kOption);
    HAUL_TRY(Expect(":"));
    Syntax value = HAUL_TRY(ReadExpression());
    return Adopt(std::move(option), ListOf(std::move(value)));
  }
  const Place place = Peek().place;
  Syntax left = HAUL_TRY(ReadExpression());
  if (!Accept("=")) return left;
  Syntax right = HAUL_TRY(ReadExpression());
  return Adopt({.kind = kAssignment, .place = place}, ListOf(std::move(left), std::move(right)));
}

Result<Syntax> Parser::ReadDeclaration() {
  if (!SeesName()) return Unexpected("a name");
  Syntax declaration = Leaf(kDeclaration);
  HAUL_TRY(Expect("as"));
  std::vector<Syntax> parts = ListOf(HAUL_TRY(ReadType()));
  if (Peek().kind == Token::Kind::kString) declaration.qualifier = Leaf(kString).text;
  if (Accept("(")) {
    parts.push_back(HAUL_TRY(ReadExpression()));
    HAUL_TRY(Expect(")"));
  }
  return Adopt(std::move(declaration), std::move(parts));
}

Result<Syntax> Parser::ReadType() {
  Syntax type = HAUL_TRY(Nested(&Parser::ReadElementType));
  while (Sees("[") && Sees("]", 1)) {
    next_ += 2;
    const Place place = type.place;
    type = HAUL_TRY(Adopt({.kind = kArrayType, .place = place}, ListOf(std::move(type))));
  }
  return type;
}

Result<Syntax> Parser::ReadElementType() {
  const Place place = Peek().place;
  if (Accept("(")) {
    std::vector<Syntax> fields = HAUL_TRY(ReadList(&Parser::ReadDeclaration, ")"));
    return Adopt({.kind = kStructureType, .place = place}, std::move(fields));
  }
  if (Accept("[")) {
    std::vector<Syntax> parts = HAUL_TRY(ReadList(&Parser::ReadType, "]"));
    if (parts.size() != 2) return place.Fail("a map's type is [key type, value type]");
    return Adopt({.kind = kMapType, .place = place}, std::move(parts));
  }
  if (Peek().kind != Token::Kind::kWord) return Unexpected("a type");
  Syntax type = Leaf(kNamedType);
  // Without the comma, the parentheses hold a parameter's default.
  const bool has_size = Sees("(") && Peek(1).kind == Token::Kind::kNumber && Sees(",", 2) &&
                        Peek(3).kind == Token::Kind::kNumber && Sees(")", 4);
  if (!has_size) return type;
  HAUL_TRY(Expect("("));
  std::vector<Syntax> size = HAUL_TRY(ReadList(&Parser::ReadPrimary, ")"));
  return Adopt(std::move(type), std::move(size));
}

Result<std::string> Parser::ReadName() {
  if (!SeesName()) return Unexpected("a name");
  return Leaf(kColumn).text;
}

Result<std::vector<Syntax>> Parser::ReadList(Result<Syntax> (Parser::*read)(),
                                             std::string_view closer) {
  std::vector<Syntax> items;
  while (!Accept(closer)) {
    if (!items.empty() && !Accept(",")) return Unexpected(fmt::format("a comma or {}", closer));
    items.push_back(HAUL_TRY((this->*read)()));
  }
  return items;
}

Result<Syntax> Parser::Nested(Result<Syntax> (Parser::*read)()) {
  if (depth_ == kMaxNesting) return TooDeep(Peek().place);
  ++depth_;
  Result<Syntax> node = (this->*read)();
  --depth_;
  return node;
}

const Token& Parser::Peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

bool Parser::Sees(std::string_view text, std::size_t ahead) const {
  const Token& token = Peek(ahead);
  return (token.kind == Token::Kind::kSymbol || token.kind == Token::Kind::kWord) &&
         token.text == text;
}

bool Parser::SeesName() const {
  return Peek().kind == Token::Kind::kWord || Peek().kind == Token::Kind::kBracedName;
}

bool Parser::Accept(std::string_view text) {
  if (!Sees(text)) return false;
  ++next_;
  return true;
}

Result<> Parser::Expect(std::string_view text) {
  if (!Accept(text)) return Unexpected(text);
  return {};
}

std::unexpected<Error> Parser::Unexpected(std::string_view wanted) const {
  // A text is not shown: as a parameter's value, it may be a secret.
  const bool is_text =
      Peek().kind == Token::Kind::kString || Peek().kind == Token::Kind::kTemplateText;
  const std::string found = is_text ? "a text" : Quote(Peek().text);
  return Peek().place.Fail(
      fmt::format("{} should come here, not {}", wanted, IsAtEnd() ? "the end" : found));
}

Syntax Parser::Leaf(Syntax::Kind kind) {
  Syntax leaf = {.kind = kind, .text = Peek().text, .place = Peek().place};
  ++next_;
  return leaf;
}

}  // namespace haul::flow
