#include "database/tsql/cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "base/text.h"
#include "database/tsql/errors.h"

namespace haul::tsql {
namespace {

constexpr std::string_view kReserved =
    " add all alter and any as asc backup begin between break by case check checkpoint close"
    " clustered collate column commit constraint continue create cross cursor dbcc deallocate"
    " declare default delete deny desc distinct drop else end except exec execute exists fetch for"
    " foreign from full goto grant group having identity if in index inner insert intersect into is"
    " join key kill left like merge nonclustered not null on open option or order outer over pivot"
    " primary print raiserror references restore return revert revoke right rollback save select "
    "set"
    " table tablesample then top truncate union unique unpivot update use values waitfor when where"
    " while with ";

}  // namespace

Cursor::Cursor(std::span<const Token> tokens)
    : tokens_(tokens), end_{.line = tokens.empty() ? 1 : tokens.back().line} {}

const Token& Cursor::Peek(std::size_t ahead) const {
  return !error_ && next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : end_;
}

const Token& Cursor::Take() {
  if (!at_end()) return tokens_[next_++];
  Unexpected();
  return end_;
}

std::size_t Cursor::LengthOf(std::string_view phrase) const {
  std::size_t length = 0;
  for (const auto word : std::views::split(phrase, ' ')) {
    if (!Peek(length++).Is(std::string_view(word))) return 0;
  }
  return length;
}

bool Cursor::SeesAny(std::initializer_list<std::string_view> phrases) const {
  return std::ranges::any_of(phrases, [this](std::string_view phrase) { return Sees(phrase); });
}

bool Cursor::Accept(std::string_view phrase) {
  const std::size_t length = LengthOf(phrase);
  next_ += length;
  return length > 0;
}

void Cursor::Expect(std::string_view phrase) {
  if (!Accept(phrase)) Unexpected();
}

std::string_view Cursor::AcceptAny(std::initializer_list<std::string_view> phrases) {
  for (const std::string_view phrase : phrases) {
    if (Accept(phrase)) return phrase;
  }
  return "";
}

bool Cursor::SeesName() const {
  if (Peek().form != Token::Form::kWord) return Peek().form == Token::Form::kName;
  return !kReserved.contains(' ' + ToLower(Peek().text) + ' ');
}

bool Cursor::SeesAlias() const {
  return SeesName() && !SeesAny({"USING", "OUTPUT", "THROW", "RENAME OBJECT", "COPY INTO"});
}

std::string Cursor::Name() {
  if (!SeesName() || Peek().text.empty() || Peek().text.contains('\0')) Unexpected();
  return Take().text;
}

std::string Cursor::Variable() {
  if (Peek().form != Token::Form::kVariable) Unexpected();
  return Take().text;
}

SqlName Cursor::ObjectName() {
  if (Peek().form == Token::Form::kVariable) return {.name = Variable()};
  SqlName name{.name = Name()};
  while (Accept(".")) {
    if (!name.catalog.empty()) Refuse("a name on a linked server");
    name.catalog = std::exchange(name.schema, std::exchange(name.name, Sees(".") ? "" : Name()));
  }
  return name;
}

std::vector<std::string> Cursor::Names() {
  Expect("(");
  std::vector<std::string> names = List([](Cursor& in) {
    std::string name = in.Name();
    in.AcceptAny({"ASC", "DESC"});
    return name;
  });
  Expect(")");
  return names;
}

std::int64_t Cursor::Integer() {
  const bool is_negative = Accept("-");
  const std::string& digits = Peek().text;
  std::int64_t number = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (Peek().form != Token::Form::kNumber || failure != std::errc() || *end != '\0') Unexpected();
  Take();
  return is_negative && !error_ ? -number : number;
}

void Cursor::SkipParentheses() {
  Expect("(");
  for (int open = 1; open > 0 && !error_;) {
    const Token& token = Take();
    open += static_cast<int>(token.Is("(")) - static_cast<int>(token.Is(")"));
  }
}

std::string Cursor::SourceFrom(const Token& first) const {
  if (error_) return "";
  const std::string_view last = tokens_[next_ - 1].source;
  return {first.source.data(), last.data() + last.size()};
}

void Cursor::Refuse(std::string_view what) {
  if (!error_) error_ = Refusal(what).error().Within(fmt::format("line {}", Peek().line));
}

void Cursor::RefuseAny(std::initializer_list<std::string_view> phrases) {
  for (const std::string_view phrase : phrases) {
    if (Sees(phrase)) Refuse(phrase);
  }
}

void Cursor::Unexpected() {
  if (error_) return;
  const std::string place = at_end() ? "at its end" : "near " + Quote(Peek().source);
  error_ = {.fault = Fault::kUnsupported,
            .code = "SqlOperationFailed",
            .where = fmt::format("line {}", Peek().line),
            .message = "the local stand-in for SQL Server cannot read this T-SQL " + place,
            .remedy = "If the syntax is right, bind the linked service to a real server."};
}

}  // namespace haul::tsql
