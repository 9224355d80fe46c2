#pragma once

#include <memory>

#include "database/connection.h"
#include "database/odbc/link.h"
#include "database/sql_server/bulk_driver.h"

namespace haul::sql_server {

/// `dialect` is that of SQL Server or of a pool.
Result<std::unique_ptr<Connection>> Connect(const odbc::Login& login, const BulkDriver& bulk,
                                            const Dialect& dialect,
                                            const Cancellation& cancellation);

}  // namespace haul::sql_server
