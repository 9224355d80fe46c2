#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"

namespace haul {

/// One version of an object.
struct ObjectState {
  std::int64_t size = 0;
  std::int64_t modified = 0;  ///< Seconds since 1970, as only listings are ever finer.
  std::string tag;            ///< Its ETag, with or without quotes.
  bool is_folder = false;
  bool is_ordinary = true;  ///< An append blob is not, nor is its copy. Only Head() tells this,
  Attributes attributes;    ///< and these.
};

struct ObjectRange {
  ObjectState state;
  std::string bytes;
};

struct PageRequest {
  std::string prefix;    ///< At least a container and its `/`, if there are containers.
  bool is_deep = false;  ///< If not, all that shares a next `/` comes as one folder.
  std::string marker;    ///< From the page before.
  int most = 0;          ///< 0 for as many as the service gives.
};

struct ListedObject {
  std::string path;  ///< A folder's may end in `/`.
  ObjectState state;
};

struct Page {
  std::vector<ListedObject> objects;
  std::string marker;  ///< Empty on the last page.
};

/// An object that is sent in parts, and that nobody sees before it is committed.
struct Upload {
  std::string path;
  Attributes attributes;
  std::string id;
  std::vector<std::string> parts;  ///< What PutPart() returned for each.
  bool is_read_back = false;       ///< So its parts need no checksum.
};

/// The requests of one kind of object store, one each. A path is a container, `/` and a key.
/// Any thread may call any method. Those that return text return the new object's tag.
class ObjectService {
 public:
  virtual ~ObjectService() = default;

  virtual Result<ObjectState> Head(const std::string& path) = 0;
  virtual Result<ObjectRange> Get(const std::string& path, std::int64_t offset,
                                  std::int64_t size) = 0;
  virtual Result<Page> List(const PageRequest& request) = 0;

  /// The service checks the bytes against their MD5.
  virtual Result<std::string> Put(const std::string& path, std::string_view bytes,
                                  const Attributes& attributes) = 0;

  /// Returns the upload's id.
  virtual Result<std::string> BeginUpload(const Upload& upload) = 0;
  /// Parts are numbered from 0. It returns what names the part in a commit.
  virtual Result<std::string> PutPart(const Upload& upload, int number, std::string_view bytes) = 0;
  /// Fails with kNotFound if the upload is gone.
  virtual Result<std::string> Commit(const Upload& upload) = 0;
  virtual Result<> Abort(const Upload& upload) = 0;
  /// The uploads to paths that start with `prefix`, if the store keeps those until they are
  /// aborted.
  virtual Result<std::vector<Upload>> ListUploads(const std::string& /*prefix*/) { return {}; }

  /// Copies that version of an object on the server, with its attributes.
  virtual Result<std::string> Copy(const std::string& from, const ObjectState& state,
                                   const std::string& to) = 0;

  virtual Result<> Delete(const std::string& path) = 0;

  /// The path of the empty object that may stand for a folder.
  [[nodiscard]] virtual std::string MarkerOf(const std::string& folder) const = 0;

  /// For a sink whose container is not there.
  virtual Result<> CreateContainer(const std::string& name) = 0;
};

/// What the paths below `folder` start with.
inline std::string PrefixOf(const std::string& folder) {
  return folder.empty() ? "" : folder + '/';
}

/// The container in a path, and what follows it.
std::string ContainerOf(std::string_view path);
std::string KeyOf(std::string_view path);

/// The error for an answer that is no success. `code` is ADF's, for what has none of its own.
Error Refusal(int status, std::string_view reason, std::string code);

Entry EntryOf(std::string path, const ObjectState& state);

}  // namespace haul
