#pragma once

#include "database/connector.h"
#include "factory/node.h"

namespace haul {

/// Adds a warning to a local stand-in for SQL Server if it will refuse this text.
void WarnOfUntranslated(const Node& text, Database& database);

}  // namespace haul
