#include "base/cgroup.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace haul {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kBytesPerCore = 128 << 20;

// No limit is spelt `max` or `-1`, and a file may be absent. Each gives a number below 1. The
// second file of each kind is version 1's.

std::int64_t BytesOf(const fs::path& group) {
  std::int64_t bytes = 0;
  std::ifstream(group / "memory.max") >> bytes;
  std::ifstream(group / "memory.limit_in_bytes") >> bytes;
  return bytes > 0 ? bytes : INT64_MAX;
}

std::int64_t CoresOf(const fs::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  std::ifstream(group / "cpu.max") >> quota >> period;
  std::ifstream(group / "cpu.cfs_quota_us") >> quota;
  std::ifstream(group / "cpu.cfs_period_us") >> period;
  const std::int64_t bytes = BytesOf(group);
  return std::min(quota > 0 && period > 0 ? (quota + period - 1) / period : INT64_MAX,
                  bytes < INT64_MAX ? std::max<std::int64_t>(1, bytes / kBytesPerCore) : INT64_MAX);
}

std::int64_t Tightest(const fs::path& root, std::int64_t (*limit_of)(const fs::path&)) {
  std::int64_t limit = INT64_MAX;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    // Each group above it binds too. In a container, the topmost is the container's own.
    fs::path group = root / "sys/fs/cgroup" / controllers;
    limit = std::min(limit, limit_of(group));
    for (const fs::path& name : fs::path(path).relative_path()) {
      limit = std::min(limit, limit_of(group /= name));
    }
  }
  return limit;
}

}  // namespace

std::size_t CoresWithinCgroups(const fs::path& root) {
  const std::int64_t cores = Tightest(root, CoresOf);
  return cores == INT64_MAX ? SIZE_MAX : static_cast<std::size_t>(cores);
}

std::int64_t BytesWithinCgroups(const fs::path& root) { return Tightest(root, BytesOf); }

}  // namespace haul
