#pragma once

#include <vector>

#include "database/odbc/settings.h"

namespace haul::odbc {

/// A database that haul reaches through its maker's ODBC driver.
struct Vendor {
  DatabaseConnector connector;                 ///< Without `open`.
  std::string_view driver;                     ///< What its maker calls it.
  std::vector<std::string_view> driver_words;  ///< One is in its name in `odbcinst.ini`.

  /// The definition in the driver's keys, but for the password. Empty values are left out.
  Result<Settings> (*translate)(SettingReader&);
};

std::vector<Vendor> Vendors();

}  // namespace haul::odbc
