#pragma once

#include <string>
#include <vector>

#include "cli/open_project.h"
#include "cli/process.h"

namespace haul {

struct TaskArguments {
  ProjectArguments project;
  std::string pipeline;
  std::size_t threads = 1;
};

/// What an executor runs for each task. It holds paths, and no parameter's value.
std::vector<std::string> TaskCommandLine(const ProjectArguments& project,
                                         const std::string& pipeline);

/// Reads the two parts of a task, each a line of Base64, and prints its answer likewise. The end of
/// its input cancels it, so it does not outlive whoever wants the answer.
ExitStatus TaskCommand(const TaskArguments& arguments);

}  // namespace haul
