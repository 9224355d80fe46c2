#include "store/object/object_staging.h"

#include <fmt/format.h>

#include <atomic>

#include "base/parallel.h"
#include "base/text.h"
#include "store/descriptor.h"
#include "store/object/guests.h"
#include "store/object/listing.h"
#include "store/object/pinned.h"
#include "store/path.h"

namespace haul {
namespace {

/// No lock shows that a hidden object's owner lives. Azure gives uncommitted blocks as long.
constexpr auto kLongestStaging = std::chrono::days(7);

class ObjectOutput final : public OutputFile {
 public:
  ObjectOutput(StagedObjects::Shared object, StagedObjects& staged, bool may_be_held)
      : object_(std::move(object)), staged_(staged), may_be_held_(may_be_held) {}

  Result<> Append(std::string_view bytes) override { return object_->Append(bytes); }

  Result<Entry> Close() override {
    Entry entry = HAUL_TRY(object_->Close());
    if (!may_be_held_) object_->Unload();
    staged_.Add(std::exchange(object_, nullptr));
    return entry;
  }

 private:
  StagedObjects::Shared object_;
  StagedObjects& staged_;
  bool may_be_held_;
};

/// Whether a copy that the server makes has the attributes that a new file would get.
bool AreAlike(Attributes copied, Attributes wanted) {
  for (Attributes* each : {&copied, &wanted}) {
    each->md5.clear();
    if (each->content_type.ends_with("/octet-stream")) each->content_type.clear();
  }
  return copied == wanted;
}

class ObjectStaging final : public Staging {
 public:
  ObjectStaging(Endpoint& endpoint, StagedObjects& staged, const std::string& folder,
                CanCopyFrom can_copy_from)
      : endpoint_(endpoint),
        staged_(staged),
        place_(fmt::format("{}{}-{}", PrefixOf(folder), kStagingFolder, NewGuid())),
        can_copy_from_(std::move(can_copy_from)) {}

  ObjectStaging(const ObjectStaging&) = delete;
  ObjectStaging& operator=(const ObjectStaging&) = delete;

  ~ObjectStaging() override {
    std::vector<StagedObjects::Shared> unpublished = staged_.RemoveAll(place_);
    std::ignore = InParallel(unpublished.size(), connections(), [&](std::size_t i) {
      unpublished[i].reset();
      return Result<>();
    });
    if (has_guests_ && !has_left_journal_) DismissGuests(endpoint_, place_);
  }

  /// Returns its place.
  Result<std::string> Host() {
    has_guests_ = true;
    return InviteGuests(endpoint_, place_).transform([this] { return place_; });
  }

  void WillPublishSingly() override { publishes_singly_ = true; }

  Result<std::unique_ptr<OutputFile>> Create(const NewFile& file) override {
    const std::size_t number = files_++;
    return NewObjectOutput(endpoint_, staged_, file, HiddenPath(number),
                           publishes_singly_ || number == 0);
  }

  Result<std::optional<Entry>> Adopt(Store& source, const Entry& listed,
                                     const NewFile& file) override {
    if (!publishes_singly_ || !can_copy_from_(source)) return std::nullopt;
    const ObjectState state = HAUL_TRY(HeadPinned(endpoint_, listed));
    if (!state.is_ordinary || !AreAlike(state.attributes, file.attributes)) return std::nullopt;
    Entry hidden = {.path = HiddenPath(files_++), .size = state.size};
    const std::scoped_lock lock(mutex_);
    adopted_[hidden.path] = {.path = listed.path, .state = state};
    return hidden;
  }

  Result<std::vector<Entry>> Publish(std::span<const StagedFile> files) override {
    std::vector<std::string> tags;
    if (files.size() == 1) tags.push_back(HAUL_TRY(PublishOne(files[0])));
    if (files.size() > 1) tags = HAUL_TRY(PublishSeveral(files));
    std::vector<Entry> published;
    for (std::size_t i = 0; i < files.size(); ++i) {
      published.push_back(EntryOf(files[i].path, {.size = files[i].hidden.size, .tag = tags[i]}));
    }
    return published;
  }

 private:
  [[nodiscard]] std::size_t connections() const { return endpoint_.channel().connections(); }

  [[nodiscard]] std::string HiddenPath(std::size_t number) const {
    return fmt::format("{}.{}", place_, number);
  }

  Result<StagedObjects::Shared> Find(const StagedFile& file) {
    StagedObjects::Shared object = staged_.Find(file.hidden.path);
    if (object && object->target() == file.path) return object;
    return Fail({.where = endpoint_.Describe(file.path), .message = "it was not staged"});
  }

  [[nodiscard]] bool IsFromGuest(const StagedFile& file) const {
    return has_guests_ && file.hidden.path.starts_with(place_) && !staged_.Find(file.hidden.path);
  }

  Result<std::string> PublishOne(const StagedFile& file) {
    std::unique_lock lock(mutex_);
    const auto source = adopted_.extract(file.hidden.path);
    lock.unlock();
    if (source) {
      const auto& [path, state] = source.mapped();
      return endpoint_.At(file.path, endpoint_.steadfast().Copy(path, state, file.path));
    }
    if (IsFromGuest(file)) return Unveil(endpoint_, HAUL_TRY(StepForGuest(endpoint_, file)));
    const StagedObjects::Shared object = HAUL_TRY(Find(file));
    staged_.Remove(file.hidden.path);
    return object->Publish();
  }

  /// A journal whose step can never be taken would stop every later copy.
  Result<> CheckNoFolderIsInTheWay(std::span<const StagedFile> files) {
    return InParallel(files.size(), connections(), [&](std::size_t i) -> Result<> {
      const Result<ObjectState> old = endpoint_.service().Head(files[i].path);
      if (!old || !old->is_folder) return {};
      return SystemFailure("write it", endpoint_.Describe(files[i].path), EISDIR);
    });
  }

  Result<std::vector<Unveiling>> StepsFor(std::span<const StagedFile> files) {
    for (const StagedFile& file : files) {
      if (!IsFromGuest(file)) HAUL_TRY(Find(file))->Unload();
    }
    std::vector<Unveiling> steps(files.size());
    HAUL_TRY(InParallel(files.size(), has_guests_ ? connections() : 1, [&](auto i) -> Result<> {
      steps[i] = HAUL_TRY(IsFromGuest(files[i]) ? StepForGuest(endpoint_, files[i])
                                                : HAUL_TRY(Find(files[i]))->Step());
      return {};
    }));
    return steps;
  }

  Result<std::vector<std::string>> PublishSeveral(std::span<const StagedFile> files) {
    if (endpoint_.account().is_share) HAUL_TRY(CheckNoFolderIsInTheWay(files));
    const std::vector<Unveiling> steps = HAUL_TRY(StepsFor(files));
    ObjectJournal journal(endpoint_, place_ + std::string(ObjectJournal::kExtension));
    Result<std::vector<std::string>> tags = journal.Publish(steps);
    if (journal.is_left()) has_left_journal_ = true;
    if (!tags && !journal.is_left()) return tags;
    for (const StagedFile& file : files) {
      if (const StagedObjects::Shared own = staged_.Remove(file.hidden.path)) own->Release();
    }
    return tags;
  }

  Endpoint& endpoint_;
  StagedObjects& staged_;
  const std::string place_;
  const CanCopyFrom can_copy_from_;
  bool publishes_singly_ = false;
  bool has_guests_ = false;
  std::atomic<bool> has_left_journal_ = false;  // Whoever finishes it needs the guests' files.
  std::atomic<std::size_t> files_ = 0;
  std::mutex mutex_;
  std::map<std::string, ListedObject> adopted_;  // The sources, by hidden path.
};

Result<> ClearAfterTheDead(Endpoint& endpoint, const std::vector<ListedObject>& found) {
  for (const ListedObject& object : found) {
    if (!object.path.ends_with(ObjectJournal::kExtension)) continue;
    HAUL_TRY(ObjectJournal(endpoint, object.path).SeeFinished());
  }
  const auto limit = std::chrono::system_clock::now() - kLongestStaging;
  std::ignore = InParallel(found.size(), endpoint.channel().connections(), [&](std::size_t i) {
    const std::chrono::sys_seconds modified{std::chrono::seconds(found[i].state.modified)};
    const bool is_stale = modified < limit && !found[i].state.is_folder;
    return is_stale ? endpoint.service().Delete(found[i].path) : Result<>();
  });
  return {};
}

Result<> MakeReady(Endpoint& endpoint, const std::string& folder) {
  const auto found =
      ListObjects(endpoint, fmt::format("{}{}-", PrefixOf(folder), kStagingFolder), false);
  if (found) {
    HAUL_TRY(ClearAfterTheDead(endpoint, *found));
  } else if (found.error().fault == Fault::kNotFound) {
    const std::string container = ContainerOf(folder);
    HAUL_TRY(endpoint.At(container, endpoint.service().CreateContainer(container)));
  } else if (found.error().fault != Fault::kDenied) {  // One may be allowed to write, and no more.
    return endpoint.At<void>(folder, Fail(found.error()));
  }
  return {};
}

}  // namespace

std::unique_ptr<OutputFile> NewObjectOutput(Endpoint& endpoint, StagedObjects& staged, NewFile file,
                                            std::string hidden_path, bool may_be_held) {
  file.attributes.md5.clear();  // Only that of the bytes that are written will do.
  return std::make_unique<ObjectOutput>(
      std::make_shared<StagedObject>(endpoint, file, std::move(hidden_path)), staged, may_be_held);
}

Result<std::unique_ptr<Staging>> BeginObjectStaging(Endpoint& endpoint, StagedObjects& staged,
                                                    const std::string& folder,
                                                    CanCopyFrom can_copy_from) {
  HAUL_TRY(MakeReady(endpoint, folder));
  return std::make_unique<ObjectStaging>(endpoint, staged, folder, std::move(can_copy_from));
}

Result<Hosting> HostObjectStaging(Endpoint& endpoint, StagedObjects& staged,
                                  const std::string& folder) {
  HAUL_TRY(MakeReady(endpoint, folder));
  auto staging = std::make_unique<ObjectStaging>(endpoint, staged, folder,
                                                 [](const Store& /*source*/) { return false; });
  const std::string place = HAUL_TRY(staging->Host());
  return Hosting{.staging = std::move(staging), .place = place};
}

}  // namespace haul
