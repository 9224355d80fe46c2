#pragma once

#include <string>

#include "database/odbc/settings.h"

namespace haul::odbc {

/// For messages: the DSN or server, and the database.
std::string PlaceOf(const Settings& settings);

/// Passes without `--live` only if the settings name a host, and all that they name are this
/// machine. Which key a driver heeds is its own affair, and a DSN may lead anywhere.
Result<> CheckHosts(const Settings& settings, bool is_live);

}  // namespace haul::odbc
