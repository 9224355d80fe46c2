#pragma once

#include <memory>

#include "database/connection.h"
#include "database/odbc/link.h"
#include "database/sql_server/bulk_driver.h"
#include "database/sql_server/catalog.h"

namespace haul::sql_server {

/// The parts of a connection that a load uses. They outlive its loader.
struct LoadTools {
  Connection& connection;
  odbc::Link& link;
  const BulkDriver& bulk;
};

/// By bulk copy, straight into the table where that gives the right rows and `may_go_straight`, and
/// else through a temporary one. Values that the driver's bulk copy cannot take go by INSERT.
Result<std::unique_ptr<Loader>> LoadTable(const LoadTools& tools, LoadTarget target,
                                          const CatalogTable& table, bool may_go_straight);

}  // namespace haul::sql_server
