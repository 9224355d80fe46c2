#pragma once

#include <string>
#include <vector>

namespace haul::flow {

/// What a flow would do outside the process, and what its user should hear beforehand.
struct Footprint {
  std::vector<std::string> reads;
  std::vector<std::string> writes;
  std::vector<std::string> empties;
  std::vector<std::string> deletes;
  std::vector<std::string> warnings;
};

}  // namespace haul::flow
