#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.h"

namespace haul {

/// Some rows of an answer. Each cell is JSON text, so that numbers keep every digit.
struct ResultRows {
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
};

/// Is given an answer a part at a time: at least one part, even if it has no rows.
using TakeRows = std::function<void(const ResultRows&)>;

}  // namespace haul
