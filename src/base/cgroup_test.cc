#include "base/cgroup.h"

#include <gtest/gtest.h>

#include "base/testing.h"

namespace haul {
namespace {

TEST(CgroupTest, TheTightestLimitOfAnyLevelCounts) {
  const TemporaryFolder root;
  EXPECT_EQ(CoresWithinCgroups(root.path()), SIZE_MAX);
  root.Put("proc/self/cgroup", "0::/pods/one\n");
  root.Put("sys/fs/cgroup/pods/one/cpu.max", "max 100000\n");
  root.Put("sys/fs/cgroup/pods/one/memory.max", "max\n");
  EXPECT_EQ(CoresWithinCgroups(root.path()), SIZE_MAX);
  root.Put("sys/fs/cgroup/pods/cpu.max", "450000 100000\n");
  EXPECT_EQ(CoresWithinCgroups(root.path()), 5);
  root.Put("sys/fs/cgroup/memory.max", std::to_string(400 << 20));
  EXPECT_EQ(CoresWithinCgroups(root.path()), 3);
  EXPECT_EQ(BytesWithinCgroups(root.path()), 400 << 20);
}

TEST(CgroupTest, Version1CountsToo) {
  const TemporaryFolder root;
  root.Put("proc/self/cgroup", "4:memory:/docker/a\n1:cpu,cpuacct:/docker/a\n");
  root.Put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
  root.Put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(CoresWithinCgroups(root.path()), 2);
  root.Put("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n");
  EXPECT_EQ(CoresWithinCgroups(root.path()), 1);
}

}  // namespace
}  // namespace haul
