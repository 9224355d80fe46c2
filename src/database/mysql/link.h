#pragma once

#include <mysql.h>

#include <memory>

#include "base/error.h"
#include "database/mysql/settings.h"

namespace haul {

struct MySqlCloser {
  void operator()(MYSQL* handle) const { mysql_close(handle); }
  void operator()(MYSQL_STMT* statement) const { mysql_stmt_close(statement); }
  void operator()(MYSQL_RES* result) const { mysql_free_result(result); }
};

template <typename T>
using MySqlOwned = std::unique_ptr<T, MySqlCloser>;

/// Signs in over TCP. The server gets no file of this machine's, whatever it asks for.
Result<MySqlOwned<MYSQL>> LinkToMySql(const MySqlLogin& login);

/// Of the last call that failed.
Error MySqlError(MYSQL* handle);
Error MySqlError(MYSQL_STMT* statement);

}  // namespace haul
