#pragma once

#include <functional>
#include <memory>

#include "base/cancellation.h"
#include "store/object/service.h"

namespace haul {

/// A connection to a remote file system, for one thread at a time.
class ShareSession {
 public:
  virtual ~ShareSession() = default;

  /// After a failure: whether it was the connection's, so that a new one may do better.
  [[nodiscard]] virtual bool is_broken() const { return false; }

  /// For the calls that follow, if it can stop one in its course.
  virtual void Heed(const Cancellation& /*cancellation*/) {}

  /// It follows a link.
  virtual Result<ObjectState> Stat(const std::string& path) = 0;

  /// The children by their names; at least those that start with `prefix`. A link to a folder
  /// counts as a file, so that nothing walks in circles or deletes through one.
  virtual Result<std::vector<ListedObject>> List(const std::string& folder,
                                                 const std::string& prefix) = 0;

  /// It gives less only if the file ends first.
  virtual Result<std::string> Read(const std::string& path, std::int64_t offset,
                                   std::int64_t size) = 0;

  /// Offset 0 makes the file anew, and any other is where the last write ended. It may be repeated.
  virtual Result<> Write(const std::string& path, std::int64_t offset, std::string_view bytes) = 0;

  /// After a file's last write, and before any other call.
  virtual Result<> FinishWriting() { return {}; }

  /// Some servers refuse if `to` exists.
  virtual Result<> Rename(const std::string& from, const std::string& to) = 0;

  /// Only needed where a file's tag is made from its time.
  virtual Result<> SetTime(const std::string& /*path*/, std::int64_t /*seconds*/) { return {}; }

  /// Gives `path` the permissions of `model`, where files have any.
  virtual Result<> MatchPermissions(const std::string& /*path*/, const std::string& /*model*/) {
    return {};
  }

  virtual Result<> Delete(const std::string& path) = 0;
  virtual Result<> MakeFolder(const std::string& path) = 0;
  virtual Result<> DeleteFolder(const std::string& path) = 0;
};

/// Fails with kDenied if trying again would not help.
using Connect = std::function<Result<std::unique_ptr<ShareSession>>()>;

/// For a server that tells no more of a file's version than this.
inline ObjectState FileState(std::int64_t size, std::int64_t seconds) {
  return {.size = size,
          .modified = seconds,
          .tag = std::to_string(size) + ' ' + std::to_string(seconds)};
}

}  // namespace haul
