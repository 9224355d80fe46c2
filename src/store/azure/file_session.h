#pragma once

#include "store/azure/account.h"
#include "store/share/session.h"

namespace haul {

/// One share of Azure Files, by its REST API.
std::unique_ptr<ShareSession> ConnectToFiles(const StorageAccount& account,
                                             const std::string& share, bool is_live,
                                             Secrets& secrets);

}  // namespace haul
