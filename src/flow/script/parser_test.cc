#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "base/testing.h"
#include "flow/script/syntax.h"

namespace haul::flow {
namespace {

using enum Syntax::Kind;

/// `qualifier|text(children)`
std::string Show(const Syntax& tree) {
  std::string text = tree.qualifier.empty() ? tree.text : tree.qualifier + "|" + tree.text;
  if (tree.children.empty()) return text;
  return fmt::format("{}({})", text, fmt::join(tree.children | std::views::transform(Show), " "));
}

std::string Repeat(std::string_view text, int count) {
  return std::views::repeat(text, count) | std::views::join | std::ranges::to<std::string>();
}

TEST(FlowParser, ReadsExpressions) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a || b && !c == 1 + 2 * -d", "or(a and(b equals(not(c) add(1 multiply(2 negate(d))))))"},
      {"a - 1 - -2L", "minus(minus(a 1) -2L)"},
      {"a === b <=> c <= d", "equalsIgnoreCase(equalsNullSafe(a b) lesserOrEqual(c d))"},
      {"0xff | 1.5f ^ 2e-3 & .5", "bitwiseOr(0xff bitwiseXor(1.5f bitwiseAnd(2e-3 .5)))"},
      {"S@a@{ x,y} /* note */ + 2nd", "add(S@a| x,y 2nd)"},
      {"Cache#outputs()[1].{a b}", "a b((Cache|outputs 1))"},
      {"map([], #item + $p + $$ + $1)", "map( add(add(add(item p) $) 1))"},
      {"['a' -> TRUE(), 'b' -> null]", "(a true b null)"},
      {"@(a = 1, {b} = @(c = 2))", "((a 1) (b ((c 2))))"},
      {R"('\'\\\d\u00e9\ud83d\ude00{a}')", R"('\\dé😀{a})"},
      {R"(`\d'`)", R"(\d')"},
      {R"("a\{{$p + '}'}b{{c d}}")", "(a{ add(p }) b c d )"},
      {"t ? (a as [string,decimal(9,2)][] 'f')", "(t (f|a(((string decimal(9 2))))))"},
  };
  for (const auto& [text, tree] : cases) EXPECT_EQ(Show(Must(ParseExpression(text))), tree) << text;
}

TEST(FlowParser, ReadsSteps) {
  const Script script = Must(ParseScript(R"(parameters{ a as decimal (1.5), b as decimal(4,1) (2) }
      source(output({} as string), limit: ($a)) ~> source source, X@y split(true) ~> S@(a, b))"));
  EXPECT_EQ(Show(script.parameters.at(0)), "a(decimal 1.5)");
  EXPECT_EQ(Show(script.parameters.at(1)), "b(decimal(4 1) 2)");
  EXPECT_EQ(script.steps.at(0).Option("LIMIT")->kind, kParameter);
  EXPECT_EQ(script.steps.at(0).Clause("output")->children.at(0).kind, kDeclaration);
  EXPECT_EQ(script.steps.at(1).inputs, (std::vector<std::string>{"source", "X@y"}));
  EXPECT_EQ(script.steps.at(1).branches, (std::vector<std::string>{"a", "b"}));
}

TEST(FlowParser, ReadsALibrary) {
  const auto library =
      Must(ParseLibrary("Add(double, long[]) as double = i1 + i2\nOne() as short = 1"));
  ASSERT_EQ(library.size(), 2U);
  EXPECT_EQ(library[0].arguments.at(1).kind, kArrayType);
  EXPECT_EQ(Show(library[0].body), "add(i1 i2)");
  EXPECT_EQ(library[1].name, "One");
}

TEST(FlowParser, PlacesItsErrors) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"source() ~> A\nA derive(é = 1 +) ~> B",
       "step B, line 2, column 17: a value should come here, not \")\""},
      {"A filter(a 'secret') ~> B",
       "step B, line 1, column 12: a comma or ) should come here, not a text"},
      {"A filter(a)", "line 1, column 12: ~> should come here, not the end"},
      {"A filter('a) ~> B", "line 1, column 10: this text has no closing '"},
      {"A filter({a) ~> B", "line 1, column 10: this { is never closed"},
      {"A filter(\"{a) ~> B", "line 1, column 10: a { in this text is never closed"},
      {"A filter('\\ud83d') ~> B", "line 1, column 11: this escape is half of a surrogate pair"},
      {"/* A", "line 1, column 1: this comment has no closing */"},
  };
  for (const auto& [text, message] : cases) {
    const Result<Script> script = ParseScript(text);
    ASSERT_FALSE(script) << text;
    EXPECT_EQ(script.error().where + ": " + script.error().message, message);
  }
}

TEST(FlowParser, RefusesWhatNestsTooDeep) {
  for (const char* level : {"(", "[", "!", "f(", "a+", "a.", "\"{", "@(a="}) {
    const Result<Syntax> tree = ParseExpression(Repeat(level, 10'000) + "a");
    ASSERT_FALSE(tree) << level;
    EXPECT_EQ(tree.error().message, "this is nested more than 200 levels deep") << level;
  }
  EXPECT_FALSE(ParseExpression("a ? string" + Repeat("[]", 10'000)));
  EXPECT_FALSE(ParseExpression("a ? " + Repeat("(a as ", 10'000)));
  EXPECT_TRUE(ParseExpression(Repeat("f(", kMaxNesting - 1) + "a" + Repeat(")", kMaxNesting - 1)));
  EXPECT_EQ(Must(ParseExpression(Repeat("a || ", 1023) + "a")).height, 11);
}

TEST(FlowParser, TakesAnyRunOfTokens) {
  Dice dice(9);
  const std::vector<std::string> pieces = {"a",  "(",  ")",  "[",    "]", "{", "}", "'",
                                           "\"", "\\", "@",  "#",    "$", ",", ":", "=",
                                           "?",  ".",  "~>", " as ", "1", "-"};
  for (int i = 0; i < 20'000; ++i) {
    const Result<Script> script = ParseScript("f(" + dice.Text(12, pieces));
    EXPECT_TRUE(script || script.error().where.contains("line 1"));
  }
}

}  // namespace
}  // namespace haul::flow
