#include "expr/scope.h"

#include <nlohmann/json.hpp>

namespace haul {

// No JSON text parses to a binary value, so users cannot make one.
Json Unknown(const std::string& sketch) { return Json::binary({sketch.begin(), sketch.end()}); }

bool IsUnknown(const Json& value) { return value.is_binary(); }

}  // namespace haul
