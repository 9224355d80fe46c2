#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/process.h"

namespace haul {

struct RunsArguments {
  std::optional<std::string> id;
  std::int64_t most = 20;
  bool prints_json = false;
};

ExitStatus RunsCommand(const RunsArguments& arguments);

}  // namespace haul
