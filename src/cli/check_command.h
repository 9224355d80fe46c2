#pragma once

#include <string>
#include <vector>

#include "cli/open_project.h"
#include "cli/process.h"

namespace haul {

struct CheckArguments {
  ProjectArguments project;
  std::string pipeline;  ///< Empty for all.
  std::vector<std::string> assignments;
  bool prints_json = false;
};

/// What `haul check --json` prints.
Result<Json> CheckReport(const ProjectArguments& project);

ExitStatus CheckCommand(const CheckArguments& arguments);

}  // namespace haul
