#pragma once

#include <memory>

#include "database/connection.h"
#include "database/odbc/link.h"

namespace haul::sql_server {

/// Runs `sql`, in which each parameter is `@name`.
Result<std::unique_ptr<Results>> RunWithParameters(odbc::Link& link, const std::string& sql,
                                                   const Parameters& parameters);

/// Passes the parameters by name.
Result<std::unique_ptr<Results>> CallProcedure(odbc::Link& link, const SqlName& procedure,
                                               const Parameters& parameters);

/// Calls the target's procedure once for each batch. `all` are the columns of its table type.
Result<std::unique_ptr<Loader>> LoadThroughProcedure(odbc::Link& link, const LoadTarget& target,
                                                     const SqlColumns& all);

}  // namespace haul::sql_server
