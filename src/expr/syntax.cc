#include "expr/syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace haul {
namespace {

using Form = Expression::Form;

constexpr int kMaxDepth = 128;

bool IsNameCharacter(char c) { return IsLetter(c) || IsDigit(c) || c == '_' || (c & 0x80) != 0; }

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  Result<Expression> ParseWhole() {
    if (rest_.size() == 1 || !rest_.starts_with('@') || rest_[1] == '{') return ParseText();
    rest_.remove_prefix(1);
    if (rest_.starts_with('@')) return ParseAfterEscapedAt();
    Expression expression = HAUL_TRY(ParseExpression(0));
    SkipBlanks();
    if (!rest_.empty()) return Expected("the end of the expression");
    return expression;
  }

 private:
  Result<Expression> ParseAfterEscapedAt() {
    rest_.remove_prefix(1);
    return ParseText("@");
  }

  Result<Expression> ParseText(std::string literal = {}) {
    Expression joined{.form = Form::kInterpolation};
    while (!rest_.empty()) {
      if (Consume(rest_, "@@{")) {
        literal += "@{";
      } else if (Consume(rest_, "@{")) {
        joined.operands.push_back({.value = std::exchange(literal, {})});
        start_ = Offset();
        joined.operands.push_back(HAUL_TRY(ParseExpression(0)));
        if (!Take("}")) return Expected("}");
      } else {
        literal += rest_[0];
        rest_.remove_prefix(1);
      }
    }
    if (joined.operands.empty()) return Expression{.value = literal};
    joined.operands.push_back({.value = literal});
    return joined;
  }

  Result<Expression> ParseExpression(int depth) {
    HAUL_TRY(CheckLimits(depth));
    Expression expression = HAUL_TRY(ParsePrimary(depth));
    while (true) {
      HAUL_TRY(CheckLimits(depth++));
      Expression selection{.form = Take("?") ? Form::kSelectOrNull : Form::kSelect};
      selection.offset = Offset();
      Expression key;
      if (Take("[")) {
        key = HAUL_TRY(ParseExpression(depth));
        if (!Take("]")) return Expected("]");
      } else if (Take(".") || selection.form == Form::kSelectOrNull) {
        const std::string_view name = TakeName();
        if (name.empty()) return Expected("the name of a property");
        key.value = name;
      } else {
        return expression;
      }
      selection.operands.push_back(std::move(expression));
      selection.operands.push_back(std::move(key));
      expression = std::move(selection);
    }
  }

  Result<Expression> ParsePrimary(int depth) {
    if (Take("'")) return ParseQuoted();
    if (rest_.find_first_of("+-.0123456789") == 0) return ParseNumber();
    const std::size_t offset = Offset();
    const std::string_view name = TakeName();
    if (name.empty()) return Expected("a value or a function");
    if (EqualsIgnoringCase(name, "true")) return Expression{.value = true};
    if (EqualsIgnoringCase(name, "false")) return Expression{.value = false};
    if (EqualsIgnoringCase(name, "null")) return Expression();
    if (!Take("(")) return Expected("(");
    Expression call{.form = Form::kCall, .value = name, .offset = offset};
    while (!Take(")")) {
      if (!call.operands.empty() && !Take(",")) return Expected(", or )");
      call.operands.push_back(HAUL_TRY(ParseExpression(depth + 1)));
    }
    return call;
  }

  Result<Expression> ParseQuoted() {
    std::string text;
    while (true) {
      const std::size_t quote = rest_.find('\'');
      if (quote == std::string_view::npos) return Expected("a closing '");
      text += rest_.substr(0, quote);
      rest_.remove_prefix(quote + 1);
      if (!Consume(rest_, "'")) return Expression{.value = text};
      text += '\'';
    }
  }

  Result<Expression> ParseNumber() {
    Consume(rest_, "+");
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of(".0123456789", 1));
    const auto read = [&](auto number) -> Result<Expression> {
      const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
      if (error != std::errc() || end != digits.end()) return Expected("a number of 64 bits");
      rest_.remove_prefix(digits.size());
      return Expression{.value = number};
    };
    return digits.contains('.') ? read(0.0) : read(std::int64_t{0});
  }

  std::string_view TakeName() {
    SkipBlanks();
    const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, IsNameCharacter));
    rest_.remove_prefix(name.size());
    return name;
  }

  bool Take(std::string_view token) {
    SkipBlanks();
    return Consume(rest_, token);
  }

  void SkipBlanks() {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
  }

  [[nodiscard]] std::size_t Offset() const { return text_.size() - rest_.size(); }

  [[nodiscard]] Result<> CheckLimits(int depth) const {
    if (depth <= kMaxDepth && Offset() - start_ <= kMaxExpressionSize) return {};
    return Fail(
        ExpressionError(text_, Offset(),
                        fmt::format("an expression may have {} characters and {} levels at most",
                                    kMaxExpressionSize, kMaxDepth)));
  }

  [[nodiscard]] std::unexpected<Error> Expected(std::string_view what) const {
    return Fail(ExpressionError(text_, Offset(), fmt::format("expected {}", what)));
  }

  std::string_view text_;
  std::string_view rest_;
  std::size_t start_ = 0;
};

}  // namespace

Result<Expression> ParseString(std::string_view text) { return Parser(text).ParseWhole(); }

Error ExpressionError(std::string_view text, std::size_t offset, const std::string& message) {
  return {.fault = Fault::kBadDefinition,
          .code = "InvalidTemplate",
          .message = fmt::format("{}, at character {} of {}", message, offset + 1, Quote(text))};
}

}  // namespace haul
