#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "copy/cluster/cluster.h"

namespace haul {

struct SparkSettings {
  std::string master;
  bool is_live = false;  ///< If not, the master must be this machine, and Spark stays on loopback.
  std::string name;      ///< Of the application.
  std::vector<std::string> task_command;
  std::int64_t task_bytes = 0;
  std::filesystem::path log_file;  ///< For what Spark prints.
};

/// Starts one Spark application, which ends with the Cluster. The first job waits until it is up.
Result<std::unique_ptr<Cluster>> StartSpark(const SparkSettings& settings);

}  // namespace haul
