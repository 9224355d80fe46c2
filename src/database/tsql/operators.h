#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "database/tsql/term.h"

namespace haul::tsql {

/// `sign` is one of `+-*/%&|^`.
Result<Term> Calculate(char sign, const Term& a, const Term& b);

/// The quotient in `type`, which is a decimal or money. Further digits are cut off.
Term DivideExactly(const Term& a, const Term& b, const DataType& type);

DataType CommonOf(std::span<const Term> terms);

/// Converts all to their common type.
Result<std::vector<Term>> Unify(std::span<const Term> terms);

/// For each, what stands for it where they are compared.
Result<std::vector<std::string>> Comparables(std::span<const Term> terms);

Result<std::string> Compare(std::string_view sign, const Term& a, const Term& b);

/// The terms are a value, a pattern and perhaps an escape character.
Result<std::string> Like(std::span<const Term> terms);

/// A LIKE pattern as a regular expression.
std::string PatternOf(std::string_view like, std::string_view escape);

}  // namespace haul::tsql
