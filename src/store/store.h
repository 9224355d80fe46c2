#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace haul {

/// A file or folder. Paths start at the store's root, and have `/` between their parts only.
struct Entry {
  std::string path;
  std::int64_t size = 0;
  std::int64_t modified = 0;   ///< Nanoseconds since 1970, UTC.
  std::uint64_t identity = 0;  ///< Kept by a rename, and new when the file is replaced.
  bool is_folder = false;

  bool operator==(const Entry&) const = default;
};

struct Details {
  std::optional<std::int64_t> created;  ///< In the measure of Entry::modified.
  bool is_link = false;
};

/// An open file, which any number of threads may read.
class InputFile {
 public:
  virtual ~InputFile() = default;

  /// The file as it was when it was opened.
  [[nodiscard]] virtual const Entry& entry() const = 0;

  /// Fills all of `to`. The range must lie inside entry().size.
  [[nodiscard]] virtual Result<> Read(std::int64_t offset, std::span<char> to) const = 0;

  /// A hint that lets the store fetch a range while its start is being worked on.
  virtual void WillRead(std::int64_t /*offset*/, std::int64_t /*size*/) const {}

  /// Fails unless the open file is still as `expected` describes it.
  [[nodiscard]] virtual Result<> CheckUnchanged(const Entry& expected) const = 0;
};

/// A file that is being written, out of sight.
class OutputFile {
 public:
  virtual ~OutputFile() = default;

  virtual Result<> Append(std::string_view bytes) = 0;

  /// Returns the hidden file, which Store::Open() can now read back and Store::Delete() discard.
  virtual Result<Entry> Close() = 0;
};

/// A closed OutputFile and the path that it is to get.
struct StagedFile {
  Entry hidden;
  std::string path;
};

/// Whether a new file is worth keeping in a cache.
enum class Reuse : std::uint8_t { kUnlikely, kAtOnce };

/// A hidden place in a folder that belongs to one activity run. Its destructor discards whatever
/// was not published; if the process dies first, the folder's next Staging does.
class Staging {
 public:
  virtual ~Staging() = default;

  /// Any thread may call this.
  virtual Result<std::unique_ptr<OutputFile>> Create(Reuse reuse) = 0;

  /// Makes the files durable, and visible at their paths below the folder. Each one appears whole.
  /// Once one has appeared, all will: if need be, when the folder's next Staging begins.
  virtual Result<> Publish(std::span<const StagedFile> files) = 0;
};

/// Bytes under names. Any thread may call any method. Failures are kNotFound, kDenied or kIo.
class Store {
 public:
  virtual ~Store() = default;

  /// How messages name `path`.
  [[nodiscard]] virtual std::string Describe(const std::string& path) const = 0;

  virtual Result<Entry> Stat(const std::string& path) = 0;

  /// The children of a folder, in any order, without staging places.
  virtual Result<std::vector<Entry>> List(const std::string& folder) = 0;

  virtual Result<std::shared_ptr<InputFile>> Open(const std::string& path) = 0;

  /// The folder need not exist.
  virtual Result<std::unique_ptr<Staging>> BeginStaging(const std::string& folder) = 0;

  /// Deletes a file.
  virtual Result<> Delete(const std::string& path) = 0;

  /// Deletes a folder if it is empty, and says whether it did. Flat stores have none to delete.
  virtual Result<bool> DeleteFolder(const std::string& /*path*/) { return false; }

  /// What only some stores know of an item that exists.
  virtual Details DetailsOf(const std::string& /*path*/) { return {}; }
};

/// The error for a source file that is not as it was when it was listed.
Error ChangedWhileRead(const std::string& where);

/// All of a small file.
Result<std::string> ReadWhole(Store& store, const std::string& path);

}  // namespace haul
