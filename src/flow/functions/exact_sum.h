#pragma once

#include <cstdint>
#include <string>

#include "base/error.h"
#include "flow/expression/environment.h"

namespace haul::flow {

enum class Total : std::uint8_t { kSum, kMean };

/// The name of an aggregate of doubles whose result is the same in whatever order they come.
Result<std::string> DefineExactTotal(Total total, Environment& environment);

}  // namespace haul::flow
