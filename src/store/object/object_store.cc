#include "store/object/object_store.h"

#include <fmt/format.h>

#include <algorithm>

#include "store/lookahead.h"
#include "store/object/guests.h"
#include "store/object/listing.h"
#include "store/object/object_staging.h"
#include "store/object/pinned.h"
#include "store/path.h"
#include "store/ranged_input.h"

namespace haul {
namespace {

class ObjectStore final : public SharedStore {
 public:
  ObjectStore(ObjectAccount account, Channel channel)
      : endpoint_(std::move(account), std::move(channel)) {}

  [[nodiscard]] std::string Describe(const std::string& path) const override {
    return endpoint_.Describe(path);
  }

  [[nodiscard]] std::string server() const override { return endpoint_.account().server; }

  [[nodiscard]] std::size_t connections() const override {
    return endpoint_.channel().connections();
  }

  Result<Entry> Stat(const std::string& path) override {
    HAUL_TRY(CheckHasContainer(path));
    if (const StagedObjects::Shared staged = staged_.Find(path)) return staged->entry();
    if (is_share()) {
      return EntryOf(path, HAUL_TRY(endpoint_.At(path, endpoint_.service().Head(path))));
    }
    Entry folder = {.path = path, .is_folder = true};
    if (KeyOf(path).empty()) return HasObjectsBelow(path).transform([&](bool) { return folder; });
    const Result<ObjectState> state = endpoint_.At(path, endpoint_.service().Head(path));
    // Some tools mark a folder with an empty object. Rights may reach only below a folder.
    const bool may_be_folder =
        state ? state->size == 0 && !state->is_folder
              : state.error().fault == Fault::kNotFound || state.error().fault == Fault::kDenied;
    if (may_be_folder) {
      const Result<bool> is_folder = HasObjectsBelow(path);
      if (is_folder && *is_folder) return folder;
      if (!is_folder && is_folder.error().fault != Fault::kDenied) return Fail(is_folder.error());
      // Without the right to list, "not there" could hide a folder.
      if (!is_folder && !state) return Fail(is_folder.error());
    }
    return EntryOf(path, HAUL_TRY(state));
  }

  Result<std::vector<Entry>> List(const std::string& folder) override {
    return Search(folder, "", false);
  }

  Result<std::vector<Entry>> Search(const std::string& folder, const std::string& prefix,
                                    bool is_deep) override {
    HAUL_TRY(CheckHasContainer(folder));
    is_deep &= !is_share();
    const std::vector<ListedObject> objects =
        HAUL_TRY(endpoint_.At(folder, ListObjects(endpoint_, PrefixOf(folder) + prefix, is_deep)));
    if (objects.empty() && prefix.empty()) HAUL_TRY(Stat(folder));
    const std::string hidden = fmt::format("/{}", kStagingFolder);
    std::vector<Entry> entries;
    for (const auto& [path, state] : objects) {
      Entry entry = EntryOf(path, state);
      if (path.ends_with('/') && state.size == 0) {
        entry = {.path = path.substr(0, path.size() - 1), .is_folder = true};
      }
      const bool is_hidden =
          path.starts_with(kStagingFolder) || path.find(hidden, folder.size()) != std::string::npos;
      if (is_hidden || entry.path == folder || (entry.is_folder && is_deep)) continue;
      entries.push_back(std::move(entry));
    }
    return WithoutMarkers(std::move(entries));
  }

  Result<std::shared_ptr<InputFile>> Open(const std::string& path) override {
    const Entry entry = HAUL_TRY(Stat(path));
    if (!entry.is_folder) return OpenVersion(entry);
    return Fail({.fault = Fault::kIo,
                 .code = "UserErrorFileNotFound",
                 .where = Describe(path),
                 .message = "it is a folder, not a file"});
  }

  Result<std::shared_ptr<InputFile>> Reopen(const Entry& listed) override {
    if (listed.is_folder) return Open(listed.path);
    // No read will show whether an empty file has been replaced.
    if (listed.size == 0 && !staged_.Find(listed.path)) HAUL_TRY(HeadPinned(endpoint_, listed));
    return lookahead_.Reopen(listed);
  }

  void WillReopen(std::span<const Entry> files) override { lookahead_.WillReopen(files); }

  Result<std::unique_ptr<Staging>> BeginStaging(const std::string& folder) override {
    HAUL_TRY(CheckHasContainer(folder));
    return BeginObjectStaging(endpoint_, staged_, folder, [this](const Store& source) {
      const auto* other = dynamic_cast<const ObjectStore*>(&source);
      return other != nullptr && !is_share() && other->server() == server() &&
             other->endpoint_.account().signer == endpoint_.account().signer;
    });
  }

  Result<Hosting> HostStaging(const std::string& folder) override {
    HAUL_TRY(CheckHasContainer(folder));
    return HostObjectStaging(endpoint_, staged_, folder);
  }

  Result<std::unique_ptr<Staging>> JoinStaging(const std::string& place) override {
    return JoinObjectStaging(endpoint_, staged_, place);
  }

  Result<> Delete(const std::string& path) override {
    if (staged_.Remove(path)) return {};
    return endpoint_.At(path, endpoint_.service().Delete(path));
  }

  Result<bool> DeleteFolder(const std::string& path) override {
    ObjectService& service = endpoint_.service();
    if (path.empty()) return false;
    const std::string marker = service.MarkerOf(path);
    const auto below = HAUL_TRY(endpoint_.At(path, ListSomeObjects(endpoint_, path + '/', 2)));
    if (std::ranges::any_of(below, [&](auto& each) { return each.path != marker; })) return false;
    const Result<ObjectState> state = service.Head(marker);
    if (state ? state->size > 0 : state.error().fault == Fault::kNotFound) return false;
    return endpoint_.At(path, service.Delete(marker)).transform([] { return true; });
  }

 private:
  [[nodiscard]] bool is_share() const { return endpoint_.account().is_share; }

  [[nodiscard]] Result<> CheckHasContainer(const std::string& path) const {
    if (!path.empty() || is_share()) return {};
    return Fail({.fault = Fault::kBadDefinition,
                 .code = "UserErrorInvalidPath",
                 .where = Describe(""),
                 .message = "the path names no container, file system or bucket"});
  }

  Result<bool> HasObjectsBelow(const std::string& folder) {
    return !HAUL_TRY(endpoint_.At(folder, ListSomeObjects(endpoint_, folder + '/', 1))).empty();
  }

  /// A folder may be listed both as a prefix and as the empty object that marks it.
  static std::vector<Entry> WithoutMarkers(std::vector<Entry> entries) {
    std::ranges::sort(entries, {}, [](const Entry& entry) {
      return std::tuple(std::string_view(entry.path), !entry.is_folder);
    });
    const auto repeats = [](const Entry& first, const Entry& second) {
      return first.path == second.path && second.size == 0;
    };
    entries.erase(std::ranges::unique(entries, repeats).begin(), entries.end());
    return entries;
  }

  std::shared_ptr<InputFile> OpenVersion(const Entry& entry) {
    const auto fetch = [this, entry](std::int64_t offset, std::int64_t size) {
      const StagedObjects::Shared staged = staged_.Find(entry.path);
      return staged ? staged->Fetch(offset, size) : GetPinned(endpoint_, entry, offset, size);
    };
    const auto attributes = [this, entry] {
      return HeadPinned(endpoint_, entry).transform([](const ObjectState& state) {
        return state.attributes;
      });
    };
    return std::make_shared<RangedInput>(
        entry, RangedInput::Version{
                   .shown = Describe(entry.path), .fetch = fetch, .attributes = attributes});
  }

  Endpoint endpoint_;
  StagedObjects staged_;
  Lookahead lookahead_{std::bind_front(&ObjectStore::OpenVersion, this)};
};

}  // namespace

std::shared_ptr<Store> OpenObjectStore(ObjectAccount account, Channel channel) {
  return std::make_shared<ObjectStore>(std::move(account), std::move(channel));
}

}  // namespace haul
