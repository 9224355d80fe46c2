#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/process.h"

namespace haul {

struct RunArguments {
  std::string factory;
  std::string pipeline;
  std::vector<std::string> assignments;
  std::optional<std::string> local_folder;
  bool prints_json = false;
};

ExitStatus RunCommand(const RunArguments& arguments);

}  // namespace haul
