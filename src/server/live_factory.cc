#include "server/live_factory.h"

#include <fmt/format.h>

#include "factory/definition_file.h"

namespace haul {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kLookPeriod(250);

/// Only where definitions can be: data may lie beside them.
void Stamp(const fs::path& path, bool is_of_definitions, std::string& stamp) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) {
    stamp += fmt::format("{} {} {}\n", path.string(), fs::file_size(path, ignored),
                         fs::last_write_time(path, ignored).time_since_epoch().count());
    return;
  }
  for (const fs::path& child : ChildrenOf(path)) {
    const bool is_inner = is_of_definitions && fs::is_directory(fs::symlink_status(child, ignored));
    if (IsJsonFile(child) || is_inner || ResourceNamed(child.filename().string())) {
      Stamp(child, true, stamp);
    }
  }
}

}  // namespace

Result<SharedProject> LiveFactory::Current() {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now < next_look_) return project_;
  next_look_ = now + kLookPeriod;
  std::string stamp = "\n";
  for (const fs::path& path : paths_) Stamp(path, false, stamp);
  if (project_ && *project_) Stamp((*project_)->factory.folder(), false, stamp);
  if (stamp != std::exchange(stamp_, stamp)) project_ = load_();
  return project_;
}

}  // namespace haul
