#pragma once

#include <string>
#include <vector>

#include "copy/warehouse/criteria.h"
#include "copy/warehouse/warehousing.h"

namespace haul::warehouse {

/// The usual mistakes in loading a pool, for `check`. `route` is null for bulk insert.
std::vector<std::string> AdviceOn(const Candidate& source, const Warehousing* route);

}  // namespace haul::warehouse
