#pragma once

// Expressions to typed SQL. An error's `where` is the place in the script; callers add the step.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "flow/expression/scope.h"
#include "flow/expression/term.h"
#include "flow/script/syntax.h"

namespace haul::flow {

/// Failed conversions are counted under the scope's step and `column`. SQL that stands twice in a
/// query counts twice, so select it once and then use its name.
Result<Term> Bind(const Syntax& expression, ExpressionScope& scope, std::string_view column = {});

/// The same, for what must be a boolean.
Result<Term> BindCondition(const Syntax& expression, ExpressionScope& scope);

/// The value of an expression that uses no row, or nothing if a rehearsal cannot know it. A map or
/// a structure is an object, a date "2026-03-09", and a timestamp "2026-03-09 17:04:11.52".
Result<std::optional<Json>> Evaluate(const Syntax& expression, ExpressionScope& scope);

/// What Convert needs besides the types.
struct ConversionRule {
  std::string step;  ///< With `column`, where failures are counted; nowhere if both are empty.
  std::string column;
  std::string format;  ///< Java's, for a date or a number, to or from text.
  std::string locale;

  [[nodiscard]] Environment::Counter CounterIn(Environment& environment) const;
};

/// As `toInteger` and its kin: what does not convert becomes NULL. Nested values convert part by
/// part, a structure's fields by name; text becomes one as JSON. An error has no `where`.
Result<Term> Convert(const Term& term, const FlowType& to, Environment& environment,
                     const ConversionRule& rule = {});

/// A structure's field, in any letter case; of an array of structures, the array of that field.
/// An error has no `where`.
Result<Term> FieldOf(const Term& term, std::string_view name);

/// `@(name = term, ...)`
Term MakeStructure(const std::vector<NamedTerm>& fields);

/// For `patternMatch`: the groups from 0, if a Java regular expression matches all of `text`.
/// An error has no `where`.
Result<std::optional<std::vector<std::string>>> MatchWhole(std::string_view pattern,
                                                           std::string_view text);

}  // namespace haul::flow
