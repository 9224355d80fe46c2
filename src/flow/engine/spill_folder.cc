#include "flow/engine/spill_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cstdlib>
#include <ctime>
#include <string>

#include "base/environment.h"

namespace haul::flow {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "haul-flow-spill-";
/// A younger folder's maker may not have locked it yet.
constexpr std::time_t kGraceSeconds = 60;

/// The lock lasts as long as the descriptor, and so no longer than the process.
Result<Descriptor> Lock(const fs::path& folder) {
  Descriptor locked = HAUL_TRY(Descriptor::Open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  if (flock(locked.number(), LOCK_EX | LOCK_NB) != 0) return SystemFailure("lock it", folder);
  return locked;
}

void RemoveAbandoned(const fs::path& parent) {
  std::error_code failed;
  for (fs::directory_iterator entry(parent, failed); !failed && entry != fs::directory_iterator();
       entry.increment(failed)) {
    const fs::path& path = entry->path();
    struct stat status{};
    if (!path.filename().string().starts_with(kPrefix) || lstat(path.c_str(), &status) != 0 ||
        status.st_uid != geteuid() || std::time(nullptr) - status.st_mtime < kGraceSeconds) {
      continue;
    }
    std::error_code ignored;
    if (const Result<Descriptor> lock = Lock(path)) fs::remove_all(path, ignored);
  }
}

}  // namespace

Result<std::unique_ptr<SpillFolder>> SpillFolder::Create() {
  const std::string chosen = Environment("TMPDIR");
  const fs::path parent = chosen.empty() ? "/tmp" : chosen;
  RemoveAbandoned(parent);
  std::string path = (parent / kPrefix).string() + "XXXXXX";
  if (mkdtemp(path.data()) == nullptr) return SystemFailure("make a temporary folder", parent);
  return std::make_unique<SpillFolder>(path, HAUL_TRY(Lock(path)));
}

SpillFolder::~SpillFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace haul::flow
