#include "store/local_staging.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <atomic>
#include <map>
#include <mutex>
#include <ranges>
#include <unordered_set>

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

/// A hidden folder for staged files. The stagings that one process has in a folder at one time
/// share it, since making and removing one costs more than a small copy does.
class Place {
 public:
  static Result<std::shared_ptr<Place>> In(const fs::path& folder) {
    static std::mutex mutex;
    static std::map<fs::path, std::weak_ptr<Place>> places;
    std::unique_lock lock(mutex);
    std::erase_if(places, [](const auto& each) { return each.second.expired(); });
    std::shared_ptr<Place> place = places[folder].lock();
    lock.unlock();
    if (place && access(place->path().c_str(), F_OK) == 0) return place;
    place = HAUL_TRY(New(folder));
    lock.lock();
    places[folder] = place;
    return place;
  }

  static Result<std::shared_ptr<Place>> New(const fs::path& folder) {
    auto place = std::make_shared<Place>(folder);
    HAUL_TRY(place->Begin());
    return place;
  }

  explicit Place(const fs::path& folder)
      : folder_(folder), place_(folder / kStagingFolder / NewGuid()) {}
  Place(const Place&) = delete;
  Place& operator=(const Place&) = delete;

  ~Place() {
    const Result<Descriptor> lock = Lock(folder_);
    if (HasJournal(place_)) return;
    // Until it is gone, guests may add files and take them away.
    std::error_code error;
    for (int tries = 100; tries > 0; --tries) {
      fs::remove_all(place_, error);
      if (error != std::errc::directory_not_empty && error != std::errc::no_such_file_or_directory)
        break;
    }
    rmdir(place_.parent_path().c_str());  // These fail, rightly, on a folder that is not empty.
    for (const fs::path& made : std::views::reverse(made_folders_)) rmdir(made.c_str());
  }

  [[nodiscard]] const fs::path& path() const { return place_; }

  std::string NewName() { return std::to_string(files_++); }

  Result<> Publish(std::span<const Move> moves) {
    return PublishMoves(place_, folder_, moves, [this]() -> Result<Descriptor> {
      Descriptor lock = HAUL_TRY(Lock(folder_));
      HAUL_TRY(ClearAfterTheDead());  // Or their older files would later replace these.
      for (; flushed_folders_ < made_folders_.size(); ++flushed_folders_) {
        HAUL_TRY(
            HAUL_TRY(Descriptor::Open(made_folders_[flushed_folders_] / "..", O_RDONLY)).Sync());
      }
      return lock;
    });
  }

 private:
  Result<> Begin() {
    // Another run may remove the empty folder that it made, just as this one enters it.
    Result<> entered = Enter();
    for (int retries = 3; retries > 0 && !entered && entered.error().fault == Fault::kNotFound;
         --retries) {
      entered = Enter();
    }
    return entered;
  }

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
      const bool is_own = place == place_;  // A publish that failed may have left its journal here.
      if (!is_own && (fs::is_symlink(place, ignored) || !Lock(place, LOCK_NB))) continue;
      if (Result<> finished = HasJournal(place) ? FinishJournal(place, folder_) : Result<>();
          !finished) {
        finished.error().remedy = fmt::format(
            "This stops an earlier copy from being completed. To give that up, delete {}.",
            place.string());
        return finished;
      }
      if (!is_own) fs::remove_all(place, ignored);
    }
    return {};
  }

  fs::path folder_;
  fs::path place_;
  Descriptor ownership_;
  std::vector<fs::path> made_folders_;
  std::atomic<std::size_t> flushed_folders_ = 0;
  std::atomic<std::size_t> files_ = 0;
};

class LocalStaging final : public Staging {
 public:
  LocalStaging(std::shared_ptr<Place> place, const std::string& folder)
      : place_(std::move(place)),
        folder_(folder),
        hidden_folder_(
            JoinPath(folder, JoinPath(kStagingFolder, place_->path().filename().string()))) {}

  LocalStaging(const LocalStaging&) = delete;
  LocalStaging& operator=(const LocalStaging&) = delete;

  ~LocalStaging() override {
    if (unpublished_.empty() || HasJournal(place_->path())) return;
    for (const std::string& name : unpublished_) unlink((place_->path() / name).c_str());
  }

  [[nodiscard]] const std::string& hidden_folder() const { return hidden_folder_; }

  Result<std::unique_ptr<OutputFile>> Create(const NewFile& wanted) override {
    const std::string name = place_->NewName();
    Descriptor file =
        HAUL_TRY(Descriptor::Open(place_->path() / name, O_WRONLY | O_CREAT | O_EXCL));
    const std::scoped_lock lock(mutex_);
    unpublished_.insert(name);
    return NewLocalOutput(std::move(file), JoinPath(hidden_folder_, name), wanted.reuse);
  }

  Result<std::vector<Entry>> Publish(std::span<const StagedFile> files) override {
    if (files.empty()) return {};
    std::vector<Move> moves;
    std::vector<Entry> published;
    for (const StagedFile& file : files) {
      published.emplace_back(file.hidden).path = file.path;
      moves.push_back(
          {.staged_name = NameOf(file.hidden.path), .target = RelativeTo(file.path, folder_)});
    }
    HAUL_TRY(place_->Publish(moves));
    const std::scoped_lock lock(mutex_);
    for (const Move& move : moves) unpublished_.erase(move.staged_name);
    return published;
  }

 private:
  std::shared_ptr<Place> place_;
  std::string folder_;  // These two are paths in the store.
  std::string hidden_folder_;
  std::mutex mutex_;
  std::unordered_set<std::string> unpublished_;
};

/// What it does not hand over goes with the host's place.
class LocalGuest final : public Staging {
 public:
  LocalGuest(fs::path root, std::string place) : root_(std::move(root)), place_(std::move(place)) {}

  Result<std::unique_ptr<OutputFile>> Create(const NewFile& wanted) override {
    const std::string path = JoinPath(place_, fmt::format("{}-{}", name_, files_++));
    return NewLocalOutput(HAUL_TRY(Descriptor::Open(root_ / path, O_WRONLY | O_CREAT | O_EXCL)),
                          path, wanted.reuse);
  }

  Result<std::vector<Entry>> Publish(std::span<const StagedFile> files) override {
    HAUL_TRY(CheckHost());
    return files | std::views::transform(&StagedFile::hidden) | std::ranges::to<std::vector>();
  }

  [[nodiscard]] Result<> CheckHost() const {
    if (access((root_ / place_).c_str(), W_OK | X_OK) == 0) return {};
    return SystemFailure("write into it", root_ / place_);
  }

 private:
  const fs::path root_;
  const std::string place_;
  const std::string name_ = NewGuid();
  std::atomic<std::size_t> files_ = 0;
};

fs::path FolderAt(const fs::path& root, const std::string& folder) {
  return (root / folder / "").parent_path();
}

}  // namespace

Result<std::unique_ptr<Staging>> BeginLocalStaging(const fs::path& root,
                                                   const std::string& folder) {
  return std::make_unique<LocalStaging>(HAUL_TRY(Place::In(FolderAt(root, folder))), folder);
}

Result<Hosting> HostLocalStaging(const fs::path& root, const std::string& folder) {
  auto staging =
      std::make_unique<LocalStaging>(HAUL_TRY(Place::New(FolderAt(root, folder))), folder);
  const std::string place = staging->hidden_folder();
  return Hosting{.staging = std::move(staging), .place = place};
}

Result<std::unique_ptr<Staging>> JoinLocalStaging(const fs::path& root, const std::string& place) {
  auto guest = std::make_unique<LocalGuest>(root, place);
  HAUL_TRY(guest->CheckHost());
  return guest;
}

}  // namespace haul
