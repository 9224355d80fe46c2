#pragma once

#include <memory>

#include "database/postgres/client.h"

namespace haul {

std::unique_ptr<Connection> NewPgConnection(std::unique_ptr<PgClient> client);

}  // namespace haul
