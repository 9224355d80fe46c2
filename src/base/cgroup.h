#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace haul {

/// How many cores the process's control groups give time for, and memory enough to keep busy.
/// SIZE_MAX if they set no limit. Tests give another `root` than that of the file system.
std::size_t CoresWithinCgroups(const std::filesystem::path& root = "/");

/// The memory that they allow. INT64_MAX if they set no limit.
std::int64_t BytesWithinCgroups(const std::filesystem::path& root = "/");

}  // namespace haul
