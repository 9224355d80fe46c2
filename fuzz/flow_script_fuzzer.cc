// Input: a data flow's script, a library of functions, or an expression.

#include <algorithm>

#include "flow/script/syntax.h"
#include "harness.h"

namespace haul::fuzz {
namespace {

int HeightOf(const flow::Syntax& tree) {
  int below = 0;
  for (const flow::Syntax& child : tree.children) below = std::max(below, HeightOf(child));
  return below + 1;
}

void Check(const flow::Syntax& tree) {
  Expect(HeightOf(tree) <= flow::kMaxNesting, "a tree past the limit");
}

void Check(const Error& error) {
  Expect(error.fault == Fault::kBadDefinition && !error.where.empty(), "an error with no place");
}

}  // namespace

void Try(std::string_view input) {
  if (const auto script = flow::ParseScript(input)) {
    for (const flow::Syntax& parameter : script->parameters) Check(parameter);
    for (const flow::Step& step : script->steps) Check(step.call);
  } else {
    Check(script.error());
  }
  if (const auto library = flow::ParseLibrary(input)) {
    for (const flow::LibraryFunction& function : *library) Check(function.body);
  }
  if (const auto expression = flow::ParseExpression(input)) Check(*expression);
}

}  // namespace haul::fuzz
