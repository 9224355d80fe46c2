#include "expr/evaluate.h"

#include <thread>

#include "expr/functions.h"
#include "expr/interpreter.h"
#include "expr/references.h"
#include "expr/testing.h"

namespace haul {
namespace {

Json ValueOf(std::string_view text) { return Must(Evaluate(text, TestScope())); }

std::string Repeated(std::string_view piece, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += piece;
  return text;
}

TEST(Evaluate, ReadsLiterals) {
  ExpectValues({{"'it''s \\n'", R"("it's \\n")"},
                {"-9223372036854775808", "-9223372036854775808"},
                {"+3", "3"},
                {"-.5", "-0.5"},
                {"TRUE", "true"},
                {"NULL", "null"}});
}

TEST(Evaluate, ReadsTheScope) {
  ExpectValues({{"PIPELINE ( ) .Parameters['unit-price']\n", "1.5"},
                {"pipeline().parameters.list[sub(2, 1)]", R"("b")"},
                {"pipeline().parameters.k", "2"},
                {"pipeline().parameters.K", "1"},
                {"dataset().folder", R"("raw")"},
                {"linkedService().host", R"("lake")"},
                {"item().name", R"("orders")"},
                {"variables('v')[1]", "20"},
                {"activity('A').output.count", "2"},
                {"actions('A').status", R"("Succeeded")"},
                {"body('A')", R"({"count":2})"},
                {"trigger().outputs.body.fileName", R"("a.csv")"},
                {"triggerOutputs().body.fileName", R"("a.csv")"},
                {"triggerBody().fileName", R"("a.csv")"}});
}

TEST(Evaluate, AQuestionMarkGuardsItsOwnStep) {
  ExpectValues({{"pipeline()?.missing", "null"},
                {"pipeline()?missing", "null"},
                {"pipeline()?.missing?['x']", "null"},
                {"variables('v')?[2]", "null"}});
  ExpectErrors({{"pipeline()?.missing.x", R"(cannot select property "x" from null)"},
                {"pipeline().RunId?.x", "pass it through json()"}});
}

TEST(Evaluate, InterpolationGivesText) {
  EXPECT_EQ(ValueOf("@{pipeline().parameters.n}"), "8");
  EXPECT_EQ(ValueOf("x@{ concat('it''s}', true, null, -2) }y@{variables('v')}"),
            "xit's}True-2y[10,20]");
  EXPECT_EQ(ValueOf("@{'@{1}'}"), "@{1}");
}

TEST(Evaluate, OtherAtSignsAreText) {
  EXPECT_EQ(ValueOf("@"), "@");
  EXPECT_EQ(ValueOf("@@home"), "@home");
  EXPECT_EQ(ValueOf("x@@{y}"), "x@{y}");
  EXPECT_EQ(ValueOf(" @item()"), " @item()");
  EXPECT_EQ(ValueOf("select @@rowcount, ops@corp.test"), "select @@rowcount, ops@corp.test");
}

TEST(Evaluate, WhatIsAlwaysWrongIsABadDefinition) {
  ExpectErrors({{"concat('é' 'b')", "expected , or ), at character 13"},
                {"concat('a", "never closed, at character 9"},
                {"concat(\"a\")", "single quotes"},
                {"concat(@item())", "leave out @"},
                {"item() == 1", "no operators"},
                {"length([1])", "createArray()"},
                {"item().", "the name of a property"},
                {"item()[0", "expected ]"},
                {"{item()", "expected }"},
                {"home", "written with @@"},
                {"9223372036854775808", "a number of 64 bits"},
                {"1.2.3", "a number of 64 bits"},
                {"if(true, 1, formatDateTim(''))", R"(Did you mean "formatDateTime"?)"},
                {"and(true, true, true)", "and() takes 2 arguments, not 3"},
                {"substring('')", "takes 2 to 3 arguments, not 1"},
                {"concat()", "takes at least 1 argument, not 0"},
                {Repeated("not(", 1000), "128 levels deep at most"},
                {"concat('" + std::string(8192, 'x') + "')", "8,192 characters at most"}},
               Fault::kBadDefinition);
  ExpectErrors({{"item()", "only in the activities of a ForEach"},
                {"variables('v')", "variables() has no meaning here"}},
               Fault::kBadDefinition, {});
}

TEST(Evaluate, WhatDependsOnValuesIsBadData) {
  ExpectErrors({{"pipeline().parameters.lists", "at character 24"},
                {"pipeline().parameters.lists", R"(Did you mean "list"?)"},
                {"variables('v')[2]", "index 2 is outside an array of 2 elements"},
                {"variables('v')[-1]", "index -1 is outside"},
                {"variables('v').x", R"(property "x" from an array)"},
                {"item()[0]", "by an integer from an object"},
                {"variables(1)", "must be a string"}});
}

TEST(Evaluate, KeepsTheErrorsOfTheScope) {
  ExpectErrors(
      {{"activity('B')", R"x(no such name, at character 2 of "@activity('B')". Declare)x"}},
      Fault::kMissing);
}

TEST(Evaluate, ShowsThePlaceInALongExpression) {
  ExpectErrors({{"concat(" + Repeated("'€uro', ", 100) + "div(1, 0)" + Repeated(", 1", 100) + ")",
                 "'€uro', div(1, 0), 1"}});
}

TEST(Evaluate, TheLengthLimitIsInCharactersOfEachExpression) {
  const std::string expression = "@{length('" + Repeated("é", 8000) + "')}";
  EXPECT_EQ(ValueOf(expression + expression), "80008000");
}

TEST(Evaluate, RefusesValuesPastTheLimits) {
  const Scope scope = WithItem(std::string(kMaxTextBytes - 1, ','));
  ExpectErrors({{"concat(item(), 'ab')", "64 MiB"},
                {"replace(item(), ',', item())", "64 MiB"},
                {"join(range(0, 1000), item())", "64 MiB"},
                {"base64(item())", "64 MiB"},
                {"split(item(), ',')", "256 MiB"},
                {"createArray(item(), item(), item(), item(), item())", "256 MiB"}},
               Fault::kBadData, scope);
}

TEST(Evaluate, ALoopCannotNestAValueWithoutEnd) {
  for (const Json& step : {Json("@createArray(item())"), Json::array({"@item()"})}) {
    Result<Json> value = Json(1);
    for (int i = 0; value && i < 2 * kMaxJsonDepth; ++i)
      value = Resolve(step, WithItem(*value), "");
    EXPECT_TRUE(value.error_or(Error()).message.contains("128 levels deep"));
  }
}

TEST(Evaluate, PassesValuesOnWithoutCopying) {
  const Scope scope = WithItem(Json::parse(R"({"rows": [[1], [2]]})"));
  const Json* row = &(*scope.item)["rows"][1];
  for (const char* text : {"@item().rows[1]", "@if(false, item(), item()).rows[1]",
                           "@last(coalesce(null, item().rows))"}) {
    EXPECT_EQ(Interpret(text, scope).value().get(), row) << text;
  }
}

TEST(Evaluate, ServesManyThreads) {
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([] {
      for (int round = 0; round < 50; ++round) {
        EXPECT_EQ(ValueOf("@{convertFromUtc(utcNow(), 'tokyo standard time', 'HH')} "
                          "@{xpath(xml('<a>1.5</a>'), 'sum(a)')}"),
                  "13 1.5");
      }
    });
  }
}

TEST(Resolve, UnwrapsExpressionsAndNamesThePathOfAnError) {
  const Json definition =
      Json::parse(R"({"a": [{"type": "Expression", "value": "@pipeline().parameters.n"}]})");
  EXPECT_EQ(Must(Resolve(definition, TestScope(), "$")), Json::parse(R"({"a": [8]})"));
  EXPECT_EQ(Resolve(definition, {}, "$").error_or(Error()).where, "$.a[0]");
}

TEST(Resolve, TakesTheWrapperOfAReturnValueForAnObject) {
  EXPECT_EQ(Must(Resolve({{"type", "Expression"}, {"content", "@add(1, 2)"}}, {}, "$")),
            Json({{"type", "Expression"}, {"content", 3}}));
}

Scope Rehearsal() {
  Scope scope = TestScope();
  scope.is_rehearsal = true;
  scope.item = nullptr;
  scope.fixed_time.reset();
  scope.dataset = Share({{"folder", "raw"}, {"file", Unknown("{later}")}});
  return scope;
}

TEST(Rehearsal, SketchesWhatOnlyARunKnows) {
  for (const auto& [text, sketch] : Table{
           {"@item().name", "{item().name}"},
           {"raw/@{item().name}.csv", "raw/{item().name}.csv"},
           {"@concat(dataset().folder, '/', dataset().file)", "raw/{later}"},
           {"@concat('x', dataset())", "x{dataset()}"},
           {"@dataset().file", "{later}"},
           {"@dataset().file.part", "{dataset().file.part}"},
           {"@activity('B').output.value[0]", "{activity('B').output.value[0]}"},
           {"@variables('v')[item()]", "{variables('v')[…]}"},
           {"@pipeline().parameters.absent", "{pipeline().parameters.absent}"},
           {"@formatDateTime(utcNow(), 'yyyy/MM')", "{formatDateTime(…)}"},
           {"@split(item(), '/')[1]", "{split(…)[1]}"},
           {"@string(dataset())", "{string(…)}"},
           {"@if(item(), 1, 2)", "{if(…)}"},
           {"@div(1, 0)", "{div(…)}"},
           {"@guid()", "{guid()}"},
           {"@rand(1, 2)", "{rand(…)}"},
           {"@getPastTime(1, 'Day')", "{getPastTime(…)}"},
           {R"(@variables('../*\?')['.'])", "{variables('._____')._}"},
       }) {
    EXPECT_EQ(Must(Evaluate(text, Rehearsal())), Unknown(sketch)) << text;
  }
}

TEST(Rehearsal, WorksOutWhatItCan) {
  Scope scope = Rehearsal();
  scope.fixed_time = TestScope().fixed_time;
  ExpectValues({{"toUpper(dataset().folder)", R"("RAW")"},
                {"if(true, 1, item())", "1"},
                {"and(false, item())", "false"},
                {"utcNow('yyyy')", R"("2025")"}},
               scope);
  ExpectErrors({{"nope(item())", "no function"}}, Fault::kBadDefinition, scope);
}

TEST(Functions, SurviveAnyArguments) {
  const std::vector<std::string> operands = {"''",
                                             "'a😀'",
                                             "'Day'",
                                             "'UTC'",
                                             "'9999-12-31T23:59:59Z'",
                                             "'0001-01-01'",
                                             "0",
                                             "-1",
                                             "1.5",
                                             "9223372036854775807",
                                             "-9223372036854775808",
                                             "json('18446744073709551615')",
                                             "true",
                                             "null",
                                             "variables('v')",
                                             "json('[]')",
                                             "json('{}')",
                                             "xml('<a/>')",
                                             "binary('a')",
                                             "dataset()",
                                             "dataset().file",
                                             "item()",
                                             "item()[0]"};
  Scope run = TestScope();
  run.dataset = Rehearsal().dataset;
  run.item = Share(Json::array({"\xFF\xC3", Unknown("{later}")}));
  const Scope rehearsal = Rehearsal();
  Dice dice(1);
  for (const std::string& name : FunctionNames()) {
    const Function& function = *FindFunction(name);
    for (int round = 0; round < 400; ++round) {
      std::string text = '@' + name + '(';
      const std::size_t count =
          std::min(function.most_arguments, function.fewest_arguments + dice.Below(2));
      for (std::size_t i = 0; i < count; ++i) {
        text += (i == 0 ? "" : ",") + operands[dice.Below(operands.size())];
      }
      text += ')';
      const Result<Json> value = Evaluate(text, run);
      ASSERT_TRUE(value || value.error().fault != Fault::kBadDefinition) << text;
      ASSERT_TRUE(Evaluate(text, rehearsal)) << text;
    }
  }
}

TEST(ReferencesOf, FailsForJustTheTextsThatARehearsalRefuses) {
  Dice dice(2);
  for (int round = 0; round < 5000; ++round) {
    const std::string text = '@' + dice.Text(8, {"@", "{", "}", "concat(", "item()", ")", "'", ",",
                                                 ".", "?", "[", "]", "1", "-", " ", "a", "\xC3"});
    ASSERT_EQ(ReferencesOf(text).has_value(), Evaluate(text, Rehearsal()).has_value()) << text;
  }
}

TEST(ReferencesOf, KnowsEveryKind) {
  using enum Reference::Kind;
  for (const auto& [text, kind, name] :
       std::vector<std::tuple<std::string, Reference::Kind, std::string>>{
           {"@pipeline().parameters.p.q", kParameter, "p"},
           {"@Pipeline()['PARAMETERS']['a-b']", kParameter, "a-b"},
           {"@pipeline()", kParameter, ""},
           {"@pipeline().parameters", kParameter, ""},
           {"@pipeline().parameters[concat('p')]", kParameter, ""},
           {"@pipeline().globalParameters.g", kGlobalParameter, "g"},
           {"@dataset().d", kDatasetParameter, "d"},
           {"@linkedService()['l']", kLinkedServiceParameter, "l"},
           {"@variables('v')[0]", kVariable, "v"},
           {"@variables(concat('v'))", kVariable, ""},
           {"@activity('A').output", kActivity, "A"},
           {"@body('A')", kActivity, "A"},
           {"@actions('A')", kActivity, "A"},
           {"@item().name", kItem, ""},
           {"@trigger().startTime", kTrigger, ""},
           {"@triggerBody().fileName", kTrigger, ""},
           {"@triggerOutputs()", kTrigger, ""}}) {
    SCOPED_TRACE(text);
    const std::vector<Reference> found = Must(ReferencesOf(text));
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(std::tie(found[0].kind, found[0].name, found[0].expression),
              std::tie(kind, name, text));
  }
}

TEST(ReferencesOf, LooksInEveryBranchAndKey) {
  const std::vector<Reference> found = Must(ReferencesOf(
      "x@{if(true, pipeline().RunId, activity('A').rows[pipeline().parameters?.n] )}"));
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].expression, "@activity('A').rows[pipeline().parameters?.n]");
  EXPECT_EQ(found[0].offset, 30U);
  EXPECT_FALSE(found[0].is_optional);
  EXPECT_EQ(found[1].name, "n");
  EXPECT_TRUE(found[1].is_optional);
}

}  // namespace
}  // namespace haul
