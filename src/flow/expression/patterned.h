#pragma once

// Conversions to and from text by one of Java's patterns.

#include "base/error.h"
#include "flow/expression/binder.h"
#include "flow/expression/environment.h"
#include "flow/expression/term.h"

namespace haul::flow {

/// Each is text, and may differ from row to row.
struct PatternTerms {
  Term pattern;
  Term locale = Term::Text("");
  Term zone = Term::Text("UTC");  ///< Of a timestamp's text that names none.
  std::string where;              ///< Of a mistake in one that only the data brings out.
};

/// Whether one is text, and the other a number, date or timestamp.
bool TakesPattern(const FlowType& from, const FlowType& to);

Result<Term> ConvertByPattern(const Term& term, const FlowType& to, const PatternTerms& how,
                              Environment& environment, const ConversionRule& rule);

/// Tries at once what a kernel would compile from `text`, if that is known, so that `check` can
/// name a mistake in it.
template <typename Compiled, typename... More>
Result<> TryCompiling(const Term& text, const More&... more) {
  const auto is_known = [](const Term& term) { return term.value && term.value->is_string(); };
  if (!is_known(text) || !(is_known(more) && ...)) return {};
  const auto known = [](const Term& term) { return term.value.value_or("").get<std::string>(); };
  return Compiled::Compile(known(text), known(more)...).transform([](const Compiled&) {});
}

}  // namespace haul::flow
