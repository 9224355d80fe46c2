#pragma once

#include <memory>
#include <string>

#include "store/store.h"

namespace haul {

/// A staging that also publishes what other processes, its guests, have handed over. Its destructor
/// discards the rest of their files, whether they live or not.
struct Hosting {
  std::unique_ptr<Staging> staging;
  std::string place;  ///< By which guests find it.
};

/// A store that is the same for any process that opens it.
class SharedStore : public Store {
 public:
  /// Null if it is not one.
  static SharedStore* Of(Store& store) { return dynamic_cast<SharedStore*>(&store); }

  virtual Result<Hosting> HostStaging(const std::string& folder) = 0;

  /// A guest's staging. No two guests give a file the same hidden name. Its Publish(), called once,
  /// shows nothing: it hands the files over to the host, and fails if that has gone.
  virtual Result<std::unique_ptr<Staging>> JoinStaging(const std::string& place) = 0;
};

}  // namespace haul
