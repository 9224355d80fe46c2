#pragma once

#include "table/connector.h"

namespace haul {

TableConnector AzureTableConnector();

}  // namespace haul
