#include "flow/script/tokens.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/text.h"

namespace haul::flow {
namespace {

using enum Token::Kind;

/// Longest first.
constexpr auto kSymbols = std::to_array<std::string_view>(
    {"===", "<=>", "~>", "->", "==", "!=", "<=", ">=", "&&", "||", "(",
     ")",   "[",   "]",  "}",  ",",  ":",  ".",  "@",  "#",  "?",  "=",
     "<",   ">",   "+",  "-",  "*",  "/",  "%",  "!",  "&",  "|",  "^"});

bool IsInWord(char c) { return IsLetter(c) || IsDigit(c) || c == '_' || (c & 0x80) != 0; }
bool IsHexDigit(char c) { return IsDigit(c) || (ToLower(c) >= 'a' && ToLower(c) <= 'f'); }

/// The end of the run of `belongs` that starts at `from`.
std::size_t EndOfRun(std::string_view text, std::size_t from, bool (*belongs)(char)) {
  while (from < text.size() && belongs(text[from])) ++from;
  return from;
}

/// 0 if `text` does not start with a number. `2ndStep` is a word.
std::size_t LengthOfNumber(std::string_view text) {
  const auto at = [&](std::size_t i) { return i < text.size() ? ToLower(text[i]) : '\0'; };
  std::size_t end = 0;
  if (at(0) == '0' && at(1) == 'x' && IsHexDigit(at(2))) {
    end = EndOfRun(text, 2, IsHexDigit);
  } else {
    end = EndOfRun(text, 0, IsDigit);
    if (at(end) == '.' && IsDigit(at(end + 1))) end = EndOfRun(text, end + 1, IsDigit);
    if (end == 0) return 0;
    const std::size_t exponent = end + (at(end + 1) == '-' || at(end + 1) == '+' ? 2 : 1);
    if (at(end) == 'e' && IsDigit(at(exponent))) end = EndOfRun(text, exponent, IsDigit);
  }
  if (at(end) == 'l' || at(end) == 'f' || at(end) == 'd') ++end;
  return IsInWord(at(end)) ? 0 : end;
}

class Tokeniser {
 public:
  explicit Tokeniser(std::string_view script) : rest_(script) {}

  Result<std::vector<Token>> Run() && {
    do {
      HAUL_TRY(Next());
    } while (tokens_.back().kind != kEnd);
    return std::move(tokens_);
  }

 private:
  Result<> Next() {
    HAUL_TRY(SkipBlanks());
    const Place start = place_;
    if (rest_.empty()) return Add(kEnd, "", start);
    if (const std::size_t length = LengthOfNumber(rest_)) return Add(kNumber, Take(length), start);
    if (IsInWord(rest_.front())) return Add(kWord, TakeWord(), start);
    switch (rest_.front()) {
      case '$':
        return ReadDollar();
      case '\'':
      case '"':
        return ReadString();
      case '`':
        return ReadRaw(kString, '`');
      case '{':
        return OpensParameters() ? Add(kSymbol, Take(1), start) : ReadRaw(kBracedName, '}');
      default:
        break;
    }
    const auto* symbol = std::ranges::find_if(
        kSymbols, [&](std::string_view each) { return rest_.starts_with(each); });
    if (symbol != kSymbols.end()) return Add(kSymbol, Take(symbol->size()), start);
    return start.Fail(fmt::format("{} has no meaning here", Quote(rest_.substr(0, 1))));
  }

  [[nodiscard]] bool OpensParameters() const {
    return tokens_.size() == 1 && tokens_[0].kind == kWord && tokens_[0].text == "parameters";
  }

  Result<> SkipBlanks() {
    while (true) {
      Take(rest_.find_first_not_of(" \t\r\n"));
      if (!rest_.starts_with("/*")) return {};
      const std::size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) return place_.Fail("this comment has no closing */");
      Take(end + 2);
    }
  }

  Result<> ReadDollar() {
    const Place start = place_;
    Take(1);
    if (rest_.starts_with('$')) return Add(kMatched, Take(1), start);
    const std::string_view name = TakeWord();
    if (name.empty()) return start.Fail("a parameter's name must follow $");
    return Add(std::ranges::all_of(name, IsDigit) ? kMatched : kParameter, name, start);
  }

  Result<> ReadRaw(Token::Kind kind, char closer) {
    const Place start = place_;
    const std::string_view opener = Take(1);
    const std::size_t end = rest_.find(closer);
    if (end == std::string_view::npos)
      return start.Fail(fmt::format("this {} is never closed", opener));
    return Add(kind, Take(end + 1).substr(0, end), start);
  }

  Result<> ReadString() {
    const Place start = place_;
    const char quote = Take(1).front();
    std::string text;
    while (!rest_.empty()) {
      if (rest_.starts_with('\\')) {
        HAUL_TRY(ReadEscape(text));
        continue;
      }
      const char next = Take(1).front();
      if (next == quote) return Add(kString, text, start);
      if (next == '{' && quote == '"') {
        HAUL_TRY(Add(kTemplateText, std::exchange(text, {}), start));
        HAUL_TRY(ReadInterpolated(start));
      } else {
        text += next;
      }
    }
    return start.Fail(fmt::format("this text has no closing {}", quote));
  }

  Result<> ReadInterpolated(Place text_start) {
    if (++depth_ > kMaxNesting) return TooDeep(text_start);
    for (bool is_closed = false; !is_closed;) {
      HAUL_TRY(Next());
      const Token& last = tokens_.back();
      if (last.kind == kEnd) {
        return text_start.Fail("a { in this text is never closed",
                               "In double quotes it starts an expression. Write \\{ for a brace.");
      }
      is_closed = last.kind == kSymbol && last.text == "}";
    }
    --depth_;
    return {};
  }

  /// An escape that means nothing keeps its backslash, as the `\d` of a pattern should.
  Result<> ReadEscape(std::string& text) {
    constexpr std::string_view kLetters = "ntrbf\\'\"{}";
    constexpr std::string_view kMeanings = "\n\t\r\b\f\\'\"{}";
    const Place start = place_;
    std::u16string units;
    for (std::uint16_t unit = 0; ReadUnit(unit);) units += static_cast<char16_t>(unit);
    if (!units.empty()) {
      std::string utf8(units.size() * 3, '\0');
      utf8.resize(simdutf::convert_utf16_to_utf8(units.data(), units.size(), utf8.data()));
      if (utf8.empty()) return start.Fail("this escape is half of a surrogate pair");
      text += utf8;
    } else if (rest_.size() > 1 && kLetters.contains(rest_[1])) {
      text += kMeanings[kLetters.find(Take(2).back())];
    } else {
      text += Take(1);
    }
    return {};
  }

  /// `\u00e9`
  bool ReadUnit(std::uint16_t& unit) {
    if (rest_.size() < 6 || !rest_.starts_with("\\u")) return false;
    const std::string_view digits = rest_.substr(2, 4);
    if (std::from_chars(digits.begin(), digits.end(), unit, 16).ptr != digits.end()) return false;
    Take(6);
    return true;
  }

  std::string_view TakeWord() { return Take(EndOfRun(rest_, 0, IsInWord)); }

  std::string_view Take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    for (const char c : taken) {
      const bool continues_character = (c & 0xC0) == 0x80;
      if (c == '\n') {
        place_ = {.line = place_.line + 1, .column = 1};
      } else if (!continues_character) {
        ++place_.column;
      }
    }
    return taken;
  }

  Result<> Add(Token::Kind kind, std::string_view text, Place place) {
    tokens_.push_back({.kind = kind, .text = std::string(text), .place = place});
    return {};
  }

  std::string_view rest_;
  Place place_;
  std::vector<Token> tokens_;
  int depth_ = 0;
};

}  // namespace

Result<std::vector<Token>> Tokenise(std::string_view script) {
  if (script.size() > kMaxScriptSize) {
    return Place().Fail(fmt::format("the script is longer than {} MiB", kMaxScriptSize >> 20),
                        "Divide the data flow.");
  }
  return Tokeniser(script).Run();
}

std::unexpected<Error> TooDeep(Place place) {
  return place.Fail(fmt::format("this is nested more than {} levels deep", kMaxNesting),
                    "Compute a part of it in an earlier step.");
}

}  // namespace haul::flow
