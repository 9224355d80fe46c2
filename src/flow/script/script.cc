// The three kinds of text that hold expressions: scripts, function libraries and single values.

#include <utility>

#include "flow/script/parser.h"
#include "flow/script/syntax.h"

namespace haul::flow {
namespace {

Result<std::string> ReadStream(Parser& parser) {
  std::string stream = HAUL_TRY(parser.ReadName());
  if (parser.Accept("@")) stream += "@" + HAUL_TRY(parser.ReadName());
  return stream;
}

Result<Step> ReadStep(Parser& parser) {
  Step step;
  if (!parser.Sees("(", 1)) {
    do {
      step.inputs.push_back(HAUL_TRY(ReadStream(parser)));
    } while (parser.Accept(","));
  }
  step.call = HAUL_TRY(parser.ReadCall());
  HAUL_TRY(parser.Expect("~>"));
  step.name = HAUL_TRY(parser.ReadName());
  if (!parser.Accept("@")) return step;
  HAUL_TRY(parser.Expect("("));
  do {
    step.branches.push_back(HAUL_TRY(parser.ReadName()));
  } while (parser.Accept(","));
  HAUL_TRY(parser.Expect(")"));
  return step;
}

/// A step's name comes last, so the name of one that does not parse is still ahead.
Error InStepAhead(const Parser& parser, const Error& error) {
  for (std::size_t ahead = 0; parser.Peek(ahead + 1).kind != Token::Kind::kEnd; ++ahead) {
    if (parser.Sees("~>", ahead)) return error.Within("step " + parser.Peek(ahead + 1).text);
  }
  return error;
}

Result<LibraryFunction> ReadFunction(Parser& parser) {
  LibraryFunction function;
  function.name = HAUL_TRY(parser.ReadName());
  HAUL_TRY(parser.Expect("("));
  function.arguments = HAUL_TRY(parser.ReadList(&Parser::ReadType, ")"));
  HAUL_TRY(parser.Expect("as"));
  function.result = HAUL_TRY(parser.ReadType());
  HAUL_TRY(parser.Expect("="));
  function.body = HAUL_TRY(parser.ReadExpression());
  return function;
}

}  // namespace

Result<Script> ParseScript(std::string_view text) {
  Parser parser(HAUL_TRY(Tokenise(text)));
  Script script;
  if (parser.Sees("{", 1) && parser.Accept("parameters") && parser.Accept("{")) {
    script.parameters = HAUL_TRY(parser.ReadList(&Parser::ReadDeclaration, "}"));
  }
  while (!parser.IsAtEnd()) {
    Result<Step> step = ReadStep(parser);
    if (!step) return Fail(InStepAhead(parser, step.error()));
    script.steps.push_back(*std::move(step));
  }
  return script;
}

Result<Syntax> ParseExpression(std::string_view text) {
  Parser parser(HAUL_TRY(Tokenise(text)));
  Syntax expression = HAUL_TRY(parser.ReadExpression());
  if (!parser.IsAtEnd()) return parser.Unexpected("an operator or the end");
  return expression;
}

Result<std::vector<LibraryFunction>> ParseLibrary(std::string_view text) {
  Parser parser(HAUL_TRY(Tokenise(text)));
  std::vector<LibraryFunction> library;
  while (!parser.IsAtEnd()) {
    library.push_back(HAUL_TRY(ReadFunction(parser)));
    parser.Accept(",");
  }
  return library;
}

}  // namespace haul::flow
