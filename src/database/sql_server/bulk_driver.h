#pragma once

#include <cstdint>
#include <string>

#include "base/error.h"
#include "database/odbc/encoder.h"

namespace haul::sql_server {

/// How values of one type are handed to bulk copy.
struct BulkForm {
  int tds_type;
  odbc::Encoder encode;
};

/// A driver's bulk copy, which is no part of ODBC. Both drivers have the `bcp_` functions.
struct BulkDriver {
  static BulkDriver OfFreeTds();
  static Result<BulkDriver> OfMicrosoft(const std::string& library);

  /// Whether it is safe to send `values` so.
  [[nodiscard]] bool Takes(const SqlColumn& column, const Column& values) const;

  [[nodiscard]] BulkForm FormOf(const Type& type) const;

  bool is_freetds = false;
  SQLRETURN (*init)(SQLHDBC, const SQLWCHAR*, const SQLWCHAR*, const SQLWCHAR*, int) = nullptr;
  SQLRETURN (*control)(SQLHDBC, int, void*) = nullptr;
  SQLRETURN (*bind)(SQLHDBC, const SQLCHAR*, int, int, const SQLCHAR*, int, int, int) = nullptr;
  SQLRETURN (*colptr)(SQLHDBC, const SQLCHAR*, int) = nullptr;
  SQLRETURN (*sendrow)(SQLHDBC) = nullptr;
  int (*batch)(SQLHDBC) = nullptr;
  int (*done)(SQLHDBC) = nullptr;
};

}  // namespace haul::sql_server
