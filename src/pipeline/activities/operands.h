#pragma once

// Values that steer a run. Unlike settings, they must have exactly their type, as in ADF.

#include <string_view>

#include "factory/node.h"

namespace haul {

inline constexpr std::size_t kMaxIterations = 100'000;

std::unexpected<Error> IsNot(const Node& node, std::string_view expected);

Result<bool> TruthOf(const Node& node);

/// Checks that it is an array.
Result<> CheckItems(const Node& items);

/// One of the checked `items`, without a copy.
Value ItemAt(const std::shared_ptr<const Node>& items, std::size_t index);

}  // namespace haul
