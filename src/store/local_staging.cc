#include "store/local_staging.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <atomic>
#include <ranges>

#include "base/text.h"
#include "store/descriptor.h"
#include "store/local_output.h"
#include "store/path.h"
#include "store/publish_journal.h"

namespace haul {
namespace {

namespace fs = std::filesystem;

/// The lock lasts as long as the descriptor, and so no longer than the process.
Result<Descriptor> Lock(const fs::path& folder, int flags = 0) {
  Descriptor locked = HAUL_TRY(Descriptor::Open(folder, O_RDONLY | O_DIRECTORY));
  if (flock(locked.number(), LOCK_EX | flags) != 0) return SystemFailure("lock it", folder);
  return locked;
}

class LocalStaging final : public Staging {
 public:
  LocalStaging(const fs::path& root, const std::string& folder)
      : folder_path_(folder),
        place_path_(JoinPath(folder, JoinPath(kStagingFolder, NewGuid()))),
        folder_((root / folder / "").parent_path()),
        place_(root / place_path_) {}

  LocalStaging(const LocalStaging&) = delete;
  LocalStaging& operator=(const LocalStaging&) = delete;

  ~LocalStaging() override {
    const Result<Descriptor> lock = Lock(folder_);
    if (HasJournal(place_)) return;
    std::error_code ignored;
    fs::remove_all(place_, ignored);
    rmdir(place_.parent_path().c_str());  // These fail, rightly, on a folder that is not empty.
    for (const fs::path& made : std::views::reverse(made_folders_)) rmdir(made.c_str());
  }

  Result<> Begin() {
    // Another run may remove the empty folder that it made, just as this one enters it.
    Result<> entered = Enter();
    for (int retries = 3; retries > 0 && !entered && entered.error().fault == Fault::kNotFound;
         --retries) {
      entered = Enter();
    }
    return entered;
  }

  Result<std::unique_ptr<OutputFile>> Create(Reuse reuse) override {
    const std::string name = std::to_string(files_++);
    Descriptor file = HAUL_TRY(Descriptor::Open(place_ / name, O_WRONLY | O_CREAT | O_EXCL));
    return NewLocalOutput(std::move(file), JoinPath(place_path_, name), reuse);
  }

  Result<> Publish(std::span<const StagedFile> files) override {
    if (files.empty()) return {};
    std::vector<Move> moves;
    for (const StagedFile& file : files) {
      moves.push_back(
          {.staged_name = NameOf(file.hidden.path), .target = RelativeTo(file.path, folder_path_)});
    }
    const Descriptor lock = HAUL_TRY(Lock(folder_));
    HAUL_TRY(ClearAfterTheDead());  // Or their older files would later replace these.
    for (; flushed_folders_ < made_folders_.size(); ++flushed_folders_) {
      HAUL_TRY(HAUL_TRY(Descriptor::Open(made_folders_[flushed_folders_] / "..", O_RDONLY)).Sync());
    }
    return PublishMoves(place_, folder_, moves);
  }

 private:
  Result<> Enter() {
    fs::path path;
    for (const fs::path& part : folder_) {
      path /= part;
      if (access(path.c_str(), F_OK) == 0) continue;
      if (mkdir(path.c_str(), 0777) == 0) {
        made_folders_.push_back(path);
      } else if (errno != EEXIST) {
        return SystemFailure("create it", path);
      }
    }
    const Descriptor lock = HAUL_TRY(Lock(folder_));
    HAUL_TRY(ClearAfterTheDead());
    if ((mkdir(place_.parent_path().c_str(), 0777) != 0 && errno != EEXIST) ||
        mkdir(place_.c_str(), 0700) != 0) {
      return SystemFailure("write into it", folder_);
    }
    ownership_ = HAUL_TRY(Lock(place_));
    return {};
  }

  [[nodiscard]] Result<> ClearAfterTheDead() const {
    std::error_code ignored;
    if (fs::is_symlink(place_.parent_path(), ignored)) {
      return SystemFailure("stage files behind a link", place_.parent_path(), ELOOP);
    }
    for (const fs::path& place :
         std::vector<fs::path>(fs::directory_iterator(place_.parent_path(), ignored), {})) {
      if (fs::is_symlink(place, ignored) || !Lock(place, LOCK_NB)) continue;
      if (Result<> finished = HasJournal(place) ? FinishJournal(place, folder_) : Result<>();
          !finished) {
        finished.error().remedy = fmt::format(
            "This stops an earlier copy from being completed. To give that up, delete {}.",
            place.string());
        return finished;
      }
      fs::remove_all(place, ignored);
    }
    return {};
  }

  std::string folder_path_;  // These two are paths in the store.
  std::string place_path_;
  fs::path folder_;
  fs::path place_;
  Descriptor ownership_;
  std::vector<fs::path> made_folders_;
  std::size_t flushed_folders_ = 0;
  std::atomic<std::size_t> files_ = 0;
};

}  // namespace

Result<std::unique_ptr<Staging>> BeginLocalStaging(const fs::path& root,
                                                   const std::string& folder) {
  auto staging = std::make_unique<LocalStaging>(root, folder);
  HAUL_TRY(staging->Begin());
  return staging;
}

}  // namespace haul
