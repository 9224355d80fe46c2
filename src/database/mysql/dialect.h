#pragma once

#include "database/dialect.h"

namespace haul {

const Dialect& MySqlDialect();

}  // namespace haul
