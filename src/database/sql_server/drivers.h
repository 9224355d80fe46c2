#pragma once

#include "database/odbc/drivers.h"
#include "database/odbc/link.h"
#include "database/sql_server/bulk_driver.h"
#include "database/sql_server/service.h"

namespace haul::sql_server {

struct Driver {
  /// Microsoft's driver 18 if it is installed and has the service's login, and else FreeTDS.
  /// `$HAUL_SQL_SERVER_DRIVER=freetds` passes the first over.
  static Result<Driver> For(const Service& service);

  /// Without a token.
  [[nodiscard]] Result<odbc::Login> LoginTo(const Service& service) const;

  [[nodiscard]] Result<BulkDriver> Bulk() const;

  odbc::InstalledDriver installed;
  bool is_freetds = false;
};

/// Fails unless there is a driver that takes a token from Entra.
Result<> CheckEntraDriver();

}  // namespace haul::sql_server
