#pragma once

// Putting terms together.

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "flow/expression/environment.h"
#include "flow/expression/term.h"

namespace haul::flow {

using Terms = std::vector<Term>;

/// A mistake in an expression. The binder gives it its place.
std::unexpected<Error> Mistake(std::string message, std::string remedy = {},
                               Fault fault = Fault::kBadDefinition);

bool AreConstant(std::span<const Term> terms);
std::string JoinSql(std::span<const Term> terms, std::string_view separator = ", ");

/// Gives `body` stand-ins for `terms` that it may repeat. A term that was repeated itself would
/// count its failures twice, and double the SQL with each level of nesting.
Result<Term> Let(Environment& environment, Terms terms,
                 const std::function<Result<Term>(const Terms&)>& body);

/// `pattern` with the terms for `{0}`, `{1}`... Each is computed once, however often it is named.
Result<Term> Fill(Environment& environment, const FlowType& type, std::string_view pattern,
                  const Terms& terms);

/// The array of what `body` makes of each item of `array`.
Result<Term> MapItems(Environment& environment, const Term& array,
                      const std::function<Result<Term>(const Term&)>& body);

/// An array of terms that all have the type `item`.
Term ListOf(const Terms& items, const FlowType& item);

/// The field of a structure at `index`.
Term FieldAt(const Term& structure, std::size_t index);

}  // namespace haul::flow
