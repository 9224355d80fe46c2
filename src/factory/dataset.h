#pragma once

#include <string>
#include <vector>

#include "base/secrets.h"
#include "factory/factory.h"

namespace haul {

/// A linked service with its parameters bound.
struct LinkedService {
  /// What its stand-in is called under `--local`.
  [[nodiscard]] std::string LocalName() const;

  std::string name;
  Node type;
  Node original_type;    ///< Before a binding replaced it. Its datasets are written for this.
  Node type_properties;  ///< Not resolved: under `--local` it is never needed.
  Scope scope;           ///< What resolves `type_properties`.
  std::vector<std::string> arguments;  ///< The values of its parameters, in declared order.
  bool is_bound = false;               ///< A binding says where it points, so `--local` does not.
};

/// A dataset with its expressions evaluated.
struct Dataset {
  std::string name;
  Node type;
  Node type_properties;
  Node structure;
  Node legacy_settings;  ///< What a legacy dataset says that is now the activity's to say.
  LinkedService service;
};

/// Each follows a `reference` whose own expressions are already evaluated.
Result<LinkedService> FollowLinkedService(const Factory& factory, const Node& reference,
                                          const Scope& scope, Secrets& secrets);
Result<Dataset> FollowDataset(const Factory& factory, const Node& reference, const Scope& scope,
                              Secrets& secrets);

}  // namespace haul
