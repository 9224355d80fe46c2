#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "store/shared_store.h"

namespace haul {

/// Stages in `<folder>/.haul-staging/<GUID>/`, whose owner holds a lock on it while it lives.
/// A second lock, on `<folder>`, lets one run at a time publish or clear up after the dead.
Result<std::unique_ptr<Staging>> BeginLocalStaging(const std::filesystem::path& root,
                                                   const std::string& folder);

/// These two are SharedStore's.
Result<Hosting> HostLocalStaging(const std::filesystem::path& root, const std::string& folder);
Result<std::unique_ptr<Staging>> JoinLocalStaging(const std::filesystem::path& root,
                                                  const std::string& place);

}  // namespace haul
