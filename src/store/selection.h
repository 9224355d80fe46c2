#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "factory/node.h"
#include "store/connector.h"
#include "store/store.h"

namespace haul {

/// Which files a source reads. Paths start at the store's root, so with the container.
struct Selection {
  /// Reads a source's `storeSettings`.
  static Result<Selection> From(const Location& location, const Node& settings,
                                const StoreConnector& connector);

  /// Whether it names one file, rather than whatever is in a folder or list.
  [[nodiscard]] bool is_one_file() const { return !file_name.empty(); }

  /// For people: the folder, and the name or patterns in it.
  [[nodiscard]] std::string Describe(const Store& store) const;

  [[nodiscard]] bool IsInTime(const Entry& entry) const {
    return entry.modified >= modified_from && entry.modified < modified_before;
  }

  [[nodiscard]] bool has_time_window() const {
    return modified_from != INT64_MIN || modified_before != INT64_MAX;
  }

  std::string folder;  ///< Up to the first wildcard. The sink keeps what follows it.
  std::vector<std::string> folder_patterns;
  std::string file_name;
  std::string file_pattern;
  std::string prefix;  ///< Of the path below `folder`.
  std::string file_list;
  bool recursive = true;
  bool ignore_case = false;
  bool follows_links = true;  ///< If not, a link to a folder counts as a file.
  std::int64_t modified_from = INT64_MIN;
  std::int64_t modified_before = INT64_MAX;
  std::optional<std::string> partition_root;
};

struct SourceFile {
  Entry entry;
  std::string relative_path;
  std::vector<std::pair<std::string, std::string>> partitions;  ///< Its `key=value` folders.
};

/// Told of a file or folder that was listed and cannot be reached. Succeeds to go on without it.
using Unreachable = std::function<Result<>(const std::string& path, const Error& error)>;

/// The selected files: in the order of the file list, or else of their paths' bytes.
Result<std::vector<SourceFile>> SelectFiles(Store& store, const Selection& selection,
                                            const Cancellation& cancellation,
                                            const Unreachable& unreachable);

}  // namespace haul
