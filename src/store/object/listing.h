#pragma once

#include <string>
#include <vector>

#include "store/object/endpoint.h"

namespace haul {

/// All that starts with `prefix`, by path, each once.
Result<std::vector<ListedObject>> ListObjects(Endpoint& endpoint, const std::string& prefix,
                                              bool is_deep);

/// The same without what is deeper, even though the activity is cancelled.
Result<std::vector<ListedObject>> ListSteadfastly(Endpoint& endpoint, const std::string& prefix);

/// At least `count` of them, if there are so many.
Result<std::vector<ListedObject>> ListSomeObjects(Endpoint& endpoint, const std::string& prefix,
                                                  int count);

}  // namespace haul
