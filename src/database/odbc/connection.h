#pragma once

#include <memory>

#include "database/connection.h"
#include "database/odbc/link.h"

namespace haul::odbc {

/// To any server, by ODBC's own calls alone. Scripts mark their parameters with `?`.
Result<std::unique_ptr<Connection>> Connect(const Login& login, const Cancellation& cancellation);

}  // namespace haul::odbc
