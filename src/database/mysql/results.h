#pragma once

#include <functional>
#include <memory>
#include <string>

#include "database/connection.h"
#include "database/mysql/session.h"

namespace haul {

/// Runs `sql`. One statement is prepared if it can be: binary rows are faster, and only they have
/// exact floats. `read_outputs`, if there is one, is called once all has run.
Result<std::unique_ptr<Results>> RunOnMySql(MySqlSession& session, MySqlAuthor author,
                                            const std::string& sql, const MySqlReading& reading,
                                            std::function<Result<Parameters>()> read_outputs = {});

}  // namespace haul
