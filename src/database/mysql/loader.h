#pragma once

#include <memory>

#include "database/connection.h"
#include "database/mysql/session.h"

namespace haul {

/// Loads by INSERTs of many rows, and writes each while the server runs the one before.
///
/// LOAD DATA LOCAL is no choice: servers have it off by default, it lets them ask for any file, and
/// it turns a refused row into a warning.
Result<std::unique_ptr<Loader>> LoadMySql(MySqlSession& session, const LoadTarget& target);

}  // namespace haul
