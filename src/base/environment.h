#pragma once

#include <cstdlib>
#include <string>

namespace haul {

/// Empty if the variable is not set.
inline std::string Environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): none is set.
  return value == nullptr ? "" : value;
}

}  // namespace haul
