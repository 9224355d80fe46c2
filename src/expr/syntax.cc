#include "expr/syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "expr/utf16.h"

namespace haul {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

bool IsNameCharacter(char c) { return IsLetter(c) || IsDigit(c) || c == '_' || (c & 0x80) != 0; }

std::unexpected<PlacedError> Malformed(std::size_t offset, std::string message,
                                       std::string remedy = {}) {
  Error cause{
      .fault = Fault::kBadDefinition, .message = std::move(message), .remedy = std::move(remedy)};
  return Fail(PlacedError{.cause = std::move(cause), .offset = offset});
}

/// For the habits of other languages.
std::string AdviceBefore(std::string_view rest) {
  if (rest.starts_with('"')) return "Put strings in single quotes.";
  if (rest.starts_with('@')) return "Inside an expression, leave out @ and @{ }.";
  if (rest.find_first_of("[{") == 0) return "Make arrays with createArray(), objects with json().";
  if (rest.find_first_of("=!<>&|+-*/") == 0) {
    return "There are no operators: use functions such as equals() and add(), and ['a-b'] for a "
           "name with a hyphen.";
  }
  return "";
}

std::string ArityOf(const Function& function) {
  const auto fewest = static_cast<std::int64_t>(function.fewest_arguments);
  if (function.most_arguments == function.fewest_arguments) return Count(fewest, "argument");
  if (function.most_arguments == Function::kAnyNumber) {
    return "at least " + Count(fewest, "argument");
  }
  return fmt::format("{} to {} arguments", fewest, function.most_arguments);
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  Placed<Expression> ParseWhole() {
    if (Consume(rest_, "@@")) return ParseText("@");
    if (rest_ == "@" || rest_.starts_with("@{") || !Consume(rest_, "@")) return ParseText("");
    Expression expression = HAUL_TRY(ParseOutermost());
    SkipBlanks();
    if (!rest_.empty()) return Expected("the end of the expression");
    return expression;
  }

 private:
  Placed<Expression> ParseText(std::string literal) {
    std::vector<Expression> pieces;
    while (!rest_.empty()) {
      if (Consume(rest_, "@@{")) {
        literal += "@{";
      } else if (Consume(rest_, "@{")) {
        pieces.push_back({.literal = Share(std::exchange(literal, {}))});
        pieces.push_back(HAUL_TRY(ParseOutermost()));
        if (!Take("}")) return Expected("}");
      } else {
        literal += TakeFirst(rest_.find('@', 1));
      }
    }
    Expression last{.literal = Share(std::move(literal))};
    if (pieces.empty()) return last;
    pieces.push_back(std::move(last));
    return Expression{.function = FindFunction("concat"), .arguments = std::move(pieces)};
  }

  Placed<Expression> ParseOutermost() {
    start_ = Offset();
    return ParseExpression(0);
  }

  Placed<Expression> ParseExpression(int depth) {
    SkipBlanks();
    const std::size_t offset = Offset();
    if (depth > kMaxExpressionDepth) {
      return Malformed(offset, fmt::format("an expression may be nested {} levels deep at most",
                                           kMaxExpressionDepth));
    }
    Expression expression = HAUL_TRY(ParsePrimary(depth));
    expression.offset = offset;
    while (true) {
      HAUL_TRY(CheckLength());
      expression.end = Offset();
      SkipBlanks();
      if (rest_.substr(0, 1).find_first_of("?.[") != 0) return expression;
      expression.selectors.push_back(HAUL_TRY(ParseSelector(depth)));
    }
  }

  Placed<Selector> ParseSelector(int depth) {
    Selector selector{.is_optional = Take("?")};
    if (Take("[")) {
      selector.key = HAUL_TRY(ParseExpression(depth + 1));
      if (!Take("]")) return Expected("]");
      return selector;
    }
    Take(".");  // ADF's older documentation leaves it out after `?`.
    SkipBlanks();
    selector.key.offset = Offset();
    const std::string_view name = TakeName();
    if (name.empty()) return Expected("the name of a property");
    selector.key.literal = Share(name);
    return selector;
  }

  Placed<Expression> ParsePrimary(int depth) {
    if (rest_.starts_with('\'')) return ParseQuoted();
    if (rest_.substr(0, 1).find_first_of("+-.0123456789") == 0) return ParseNumeral();
    const std::size_t offset = Offset();
    const std::string_view name = TakeName();
    if (name.empty()) return Expected("a value or a function");
    if (EqualsIgnoringCase(name, "true")) return Expression{.literal = Share(true)};
    if (EqualsIgnoringCase(name, "false")) return Expression{.literal = Share(false)};
    if (EqualsIgnoringCase(name, "null")) return Expression{.literal = Share(nullptr)};
    if (!Take("(")) {
      return Malformed(Offset(), fmt::format("expected ( after {}", Quote(name)),
                       offset == 1 ? "Text that starts with @ is written with @@." : "");
    }
    return ParseCall(name, offset, depth);
  }

  Placed<Expression> ParseCall(std::string_view name, std::size_t offset, int depth) {
    Expression call{.function = FindFunction(name)};
    if (call.function == nullptr) {
      return Malformed(offset, fmt::format("there is no function {}", Quote(name)),
                       Suggest(name, FunctionNames()));
    }
    while (!Take(")")) {
      if (!call.arguments.empty() && !Take(",")) return Expected(", or )");
      call.arguments.push_back(HAUL_TRY(ParseExpression(depth + 1)));
    }
    const std::size_t count = call.arguments.size();
    if (count < call.function->fewest_arguments || count > call.function->most_arguments) {
      return Malformed(offset, fmt::format("{}() takes {}, not {}", call.function->name,
                                           ArityOf(*call.function), count));
    }
    return call;
  }

  Placed<Expression> ParseQuoted() {
    const std::size_t offset = Offset();
    rest_.remove_prefix(1);
    std::string text;
    while (true) {
      text += TakeFirst(rest_.find('\''));
      if (!Consume(rest_, "'")) return Malformed(offset, "this string is never closed");
      if (!Consume(rest_, "'")) return Expression{.literal = Share(std::move(text))};
      text += '\'';
    }
  }

  Placed<Expression> ParseNumeral() {
    const std::size_t offset = Offset();
    const std::string_view numeral = TakeFirst(rest_.find_first_not_of(".0123456789", 1));
    const Value number =
        numeral.contains('.')
            ? ParseNumber<double>(numeral).transform(Share).value_or(nullptr)
            : ParseNumber<std::int64_t>(numeral).transform(Share).value_or(nullptr);
    if (!number) return Malformed(offset, "expected a number of 64 bits");
    return Expression{.literal = number};
  }

  std::string_view TakeName() {
    return TakeFirst(std::ranges::find_if_not(rest_, IsNameCharacter) - rest_.begin());
  }

  std::string_view TakeFirst(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool Take(std::string_view token) {
    SkipBlanks();
    return Consume(rest_, token);
  }

  void SkipBlanks() { TakeFirst(rest_.find_first_not_of(kBlanks)); }

  [[nodiscard]] std::size_t Offset() const { return text_.size() - rest_.size(); }

  [[nodiscard]] Placed<> CheckLength() const {
    const std::string_view read = text_.substr(start_, Offset() - start_);
    if (read.size() <= kMaxExpressionSize ||
        std::cmp_less_equal(Utf16Length(read), kMaxExpressionSize)) {
      return {};
    }
    return Malformed(start_, fmt::format("an expression may have {} at most",
                                         Count(kMaxExpressionSize, "character")));
  }

  [[nodiscard]] std::unexpected<PlacedError> Expected(std::string_view what) const {
    return Malformed(Offset(), fmt::format("expected {}", what), AdviceBefore(rest_));
  }

  std::string_view text_;
  std::string_view rest_;
  std::size_t start_ = 0;  // Of the outermost expression that is being read.
};

}  // namespace

const Json* Expression::Constant() const { return selectors.empty() ? literal.get() : nullptr; }

Placed<Expression> ParseString(std::string_view text) { return Parser(text).ParseWhole(); }

}  // namespace haul
