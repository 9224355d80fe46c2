#pragma once

#include "database/dialect.h"
#include "database/odbc/link.h"

namespace haul::odbc {

/// For a server of which nothing is known: ISO quotes, and no savepoints or temporary tables.
const Dialect& CautiousDialect();

/// Sets the quirks of the server at the other end of `link`, and gives its dialect.
Result<const Dialect*> AdaptToServer(Link& link);

}  // namespace haul::odbc
