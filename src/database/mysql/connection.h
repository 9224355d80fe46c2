#pragma once

#include <memory>

#include "database/connection.h"
#include "database/mysql/settings.h"

namespace haul {

/// Parameters of a script are user variables: `@name`.
Result<std::unique_ptr<Connection>> ConnectToMySql(const MySqlLogin& login,
                                                   const MySqlReading& reading);

}  // namespace haul
