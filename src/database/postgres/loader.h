#pragma once

#include <memory>

#include "database/postgres/client.h"

namespace haul {

/// By binary COPY. Where that cannot be, as for a view, row security or a type whose binary format
/// haul lacks, by INSERT from an array for each column.
Result<std::unique_ptr<Loader>> NewPgLoader(PgClient& client, const LoadTarget& target);

}  // namespace haul
