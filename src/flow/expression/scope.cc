#include "flow/expression/scope.h"

#include <fmt/format.h>

#include "base/text.h"

namespace haul::flow {
namespace {

std::unexpected<Error> NoRow(const Syntax& call) {
  return call.Fail(fmt::format("{} needs a row, and there is none here", call.text));
}

}  // namespace

Result<Term> ExpressionScope::FindColumn(const Syntax& reference) {
  return reference.Fail(
      fmt::format("{} would be a column, and there are none here", Quote(reference.text)),
      "Text needs quotes, and a parameter a $.");
}

Result<Term> ExpressionScope::FindParameter(const Syntax& reference) {
  return reference.Fail(fmt::format("there is no parameter {} here", Quote(reference.text)));
}

Result<Term> ExpressionScope::FindMatched(const Syntax& reference) {
  return reference.Fail(fmt::format("${} has a meaning only in a column pattern", reference.text));
}

Result<CachedRows> ExpressionScope::FindCache(const Syntax& call) {
  return call.Fail(fmt::format("the cache sink {} cannot be read here", Quote(call.qualifier)));
}

Result<std::optional<std::vector<NamedTerm>>> ExpressionScope::ListColumns(
    const Syntax& call, std::string_view /*stream*/) {
  return NoRow(call);
}

Result<Term> ExpressionScope::TestRow(const Syntax& call, RowTest /*test*/, int /*input*/) {
  return NoRow(call);
}

Result<Term> ExpressionScope::FailedAssertions(const Syntax& call) { return NoRow(call); }

Result<Term> ExpressionScope::Unfold(const Syntax& call, const Term& /*array*/) {
  return call.Fail("haul cannot unfold an array here", "Use a flatten step (foldDown).",
                   Fault::kUnsupported);
}

Result<std::string> ExpressionScope::Ordinal(const Syntax& call) { return NoRow(call); }

}  // namespace haul::flow
