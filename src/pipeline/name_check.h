#pragma once

#include <vector>

#include "pipeline/pipeline.h"

namespace haul {

/// Finds bad declarations, and expressions that name what they cannot have in sight.
std::vector<Error> CheckNames(const Pipeline& pipeline, const Factory& factory);

/// Finds the reads of activities that may not have ended by then, or whose results are out of
/// sight.
std::vector<Error> CheckOrderOfReads(const Body& body);

/// The error for a use of something that is not among the members of `declared`.
std::optional<Error> CheckDeclared(const Use& use, const Json& declared, std::string_view noun);

}  // namespace haul
