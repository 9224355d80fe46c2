#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "store/object/staged_object.h"
#include "store/shared_store.h"

namespace haul {

/// The closed files of a store's stagings, by their hidden paths. Any thread may call any method.
class StagedObjects {
 public:
  using Shared = std::shared_ptr<StagedObject>;

  void Add(const Shared& object) {
    const std::scoped_lock lock(mutex_);
    objects_[object->entry().path] = object;
  }

  /// Null if there is none.
  Shared Find(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find(path);
    return found == objects_.end() ? nullptr : found->second;
  }

  Shared Remove(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    const auto node = objects_.extract(path);
    return node ? node.mapped() : nullptr;
  }

  std::vector<Shared> RemoveAll(const std::string& prefix) {
    const std::scoped_lock lock(mutex_);
    std::vector<Shared> removed;
    for (auto each = objects_.lower_bound(prefix);
         each != objects_.end() && each->first.starts_with(prefix); each = objects_.erase(each)) {
      removed.push_back(std::move(each->second));
    }
    return removed;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Shared> objects_;
};

/// A file that joins `staged` when it is closed. Unless it `may_be_held`, it then goes to the
/// store.
std::unique_ptr<OutputFile> NewObjectOutput(Endpoint& endpoint, StagedObjects& staged, NewFile file,
                                            std::string hidden_path, bool may_be_held);

/// Whether the staging's own credentials can read the objects of that store.
using CanCopyFrom = std::function<bool(const Store&)>;

/// Stages under `<folder>/.haul-staging-<GUID>.<number>`. That is no subfolder, which a
/// hierarchical namespace would keep when it is empty.
Result<std::unique_ptr<Staging>> BeginObjectStaging(Endpoint& endpoint, StagedObjects& staged,
                                                    const std::string& folder,
                                                    CanCopyFrom can_copy_from);

Result<Hosting> HostObjectStaging(Endpoint& endpoint, StagedObjects& staged,
                                  const std::string& folder);

}  // namespace haul
