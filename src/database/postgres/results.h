#pragma once

#include <memory>
#include <vector>

#include "database/postgres/client.h"

namespace haul {

/// Runs each statement when its result is asked for.
std::unique_ptr<Results> NewPgResults(PgClient& client, std::vector<PgStatement> statements);

}  // namespace haul
