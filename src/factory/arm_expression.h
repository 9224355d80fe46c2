#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>

#include "factory/node.h"

namespace haul {

/// What to do where a template parameter has no value.
enum class IfUnset : std::uint8_t { kFail, kLeaveOut, kUseItsName };

/// Evaluates the `[...]` strings of one ARM template.
class ArmScope {
 public:
  /// `values` are its parameters', by name, where they are not the defaults.
  ArmScope(Node document, Json values)
      : document_(std::move(document)), values_(std::move(values)) {}

  /// Whatever `if_unset` says, a parameter without a value names the linked service in a reference,
  /// as in the portal's gallery, and leaves a pipeline's parameter without a default.
  [[nodiscard]] Result<Node> Resolve(const Node& node, IfUnset if_unset) const;

 private:
  class Evaluator;

  Node document_;
  Json values_;
};

}  // namespace haul
