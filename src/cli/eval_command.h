#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "cli/process.h"

namespace haul {

struct EvalArguments {
  std::string expression;
  std::vector<std::string> assignments;  ///< Each is `NAME=VALUE`.
  std::optional<std::chrono::system_clock::time_point> now;
};

ExitStatus EvalCommand(const EvalArguments& arguments);

}  // namespace haul
