#pragma once

#include <vector>

#include "expr/references.h"
#include "factory/node.h"

namespace haul {

/// A reference, and the string of a definition that makes it.
struct Use {
  Reference reference;
  Node text;

  /// An error that points at the reference.
  [[nodiscard]] Error Wrong(Fault fault, const std::string& message, std::string remedy = {}) const;
};

/// Adds what all the expressions inside `node` read, and the errors of those that cannot be parsed.
void CollectUses(const Node& node, std::vector<Use>& uses, std::vector<Error>& errors);

}  // namespace haul
