#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/open_project.h"
#include "cli/process.h"

namespace haul {

struct RunArguments {
  ProjectArguments project;
  std::string pipeline;
  std::vector<std::string> assignments;
  std::optional<std::string> junit_file;
  bool prints_json = false;
  std::optional<std::string> spark_master;
  std::int64_t task_bytes = 256 << 20;

  /// The run to go on from. The factory, the pipeline and its arguments are then that run's.
  std::optional<std::string> earlier_id;
  std::vector<std::string> repeatable;  ///< As in RunOptions.
};

ExitStatus RunCommand(RunArguments arguments);

}  // namespace haul
