#include "base/cgroup.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace haul {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kBytesPerCore = 128 << 20;

/// No limit is spelt `max` or `-1`, and a file may be absent. Each gives a number below 1.
std::int64_t CoresOf(const fs::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  std::int64_t bytes = 0;
  std::ifstream(group / "cpu.max") >> quota >> period;
  std::ifstream(group / "memory.max") >> bytes;
  // As version 1 has them.
  std::ifstream(group / "cpu.cfs_quota_us") >> quota;
  std::ifstream(group / "cpu.cfs_period_us") >> period;
  std::ifstream(group / "memory.limit_in_bytes") >> bytes;
  return std::min(quota > 0 && period > 0 ? (quota + period - 1) / period : INT64_MAX,
                  bytes > 0 ? std::max<std::int64_t>(1, bytes / kBytesPerCore) : INT64_MAX);
}

}  // namespace

std::size_t CoresWithinCgroups(const fs::path& root) {
  std::int64_t cores = INT64_MAX;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    // Each group above it binds too. In a container, the topmost is the container's own.
    fs::path group = root / "sys/fs/cgroup" / controllers;
    cores = std::min(cores, CoresOf(group));
    for (const fs::path& name : fs::path(path).relative_path()) {
      cores = std::min(cores, CoresOf(group /= name));
    }
  }
  return cores == INT64_MAX ? SIZE_MAX : static_cast<std::size_t>(cores);
}

}  // namespace haul
