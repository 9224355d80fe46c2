#pragma once

#include <string>

#include "net/channel.h"
#include "store/azure/account.h"
#include "store/temporary_file.h"
#include "types/type.h"

namespace haul {

struct EntityQuery {
  std::string table;
  std::string filter;  ///< In OData. Empty for all.
  bool may_lack_table = false;
};

/// Writes the entities as JSON lines, and finds their columns.
Result<> FetchEntities(const EntityQuery& query, const StorageAccount& account,
                       const Channel& channel, Secrets& secrets, TemporaryFile& lines,
                       Schema& columns);

}  // namespace haul
