#pragma once

#include <optional>
#include <string>

#include "cli/process.h"

namespace haul {

struct LogsArguments {
  std::string path;
  std::optional<std::string> query;
  bool prints_json = false;
};

ExitStatus LogsCommand(const LogsArguments& arguments);

}  // namespace haul
