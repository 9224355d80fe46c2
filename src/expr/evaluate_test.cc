#include "expr/evaluate.h"

#include <nlohmann/json.hpp>

#include "base/testing.h"

namespace haul {
namespace {

Scope TestScope() {
  return {.pipeline = std::make_shared<Json>(
              Json::parse(R"({"parameters": {"n": 8, "list": ["a", "b"], "unit-price": 1.5}})"))};
}

Json ValueOf(std::string_view text) { return Must(Evaluate(text, TestScope())); }

std::string ErrorOf(std::string_view text) {
  return Evaluate(text, TestScope()).error_or(Error()).Describe();
}

TEST(Evaluate, AWholeExpressionKeepsItsType) {
  EXPECT_EQ(ValueOf("@pipeline().parameters.n"), 8);
  EXPECT_EQ(ValueOf("@PIPELINE ( ) .Parameters['unit-price']\n"), 1.5);
  EXPECT_EQ(ValueOf("@pipeline().parameters.list[1]"), "b");
  EXPECT_EQ(ValueOf("@json('{\"a\": [true]}').a[0]"), true);
  EXPECT_EQ(ValueOf("@pipeline()?.missing"), nullptr);
}

TEST(Evaluate, InterpolationGivesText) {
  EXPECT_EQ(ValueOf("@{pipeline().parameters.n}"), "8");
  EXPECT_EQ(ValueOf("x@{concat('it''s}', true, null, -2)}y"), "xit's}True-2y");
}

TEST(Evaluate, OtherAtSignsAreText) {
  EXPECT_EQ(ValueOf("@"), "@");
  EXPECT_EQ(ValueOf("@@home"), "@home");
  EXPECT_EQ(ValueOf("x@@{y}"), "x@{y}");
  EXPECT_EQ(ValueOf("select @@rowcount, ops@corp.test"), "select @@rowcount, ops@corp.test");
}

TEST(Evaluate, ErrorsPointAtThePlace) {
  EXPECT_TRUE(ErrorOf("@concat('a' 'b')").starts_with("expected , or ), at character 13"));
  EXPECT_TRUE(ErrorOf("@pipeline().parameters.lists").ends_with("Did you mean \"list\"?"));
  EXPECT_TRUE(ErrorOf("@pipeline().parameters.list[2]").starts_with("the array has no 2"));
}

TEST(Evaluate, RefusesDeepNesting) {
  std::string text = "@";
  for (int i = 0; i < 1000; ++i) text += "string(";
  EXPECT_TRUE(ErrorOf(text).contains("128 levels at most"));
}

TEST(Resolve, UnwrapsExpressionsAndNamesThePathOfAnError) {
  const Json definition =
      Json::parse(R"({"a": [{"type": "Expression", "value": "@pipeline().parameters.n"}]})");
  EXPECT_EQ(Must(Resolve(definition, TestScope(), "$")), Json::parse(R"({"a": [8]})"));
  EXPECT_EQ(Resolve(definition, {}, "$").error_or(Error()).where, "$.a[0]");
}

}  // namespace
}  // namespace haul
