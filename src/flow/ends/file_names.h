#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "flow/ends/collection.h"
#include "flow/ends/sink.h"

namespace haul::flow {

/// Spark's name for the folder of the rows whose key is NULL or empty.
inline constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

/// Which file each row of a sink goes to. Paths start at the store's root.
class FileNames {
 public:
  static Properties Options();
  static Result<FileNames> From(const SinkRequest& request, const Sink& sink,
                                const std::string& container);

  /// Sets its keys and groups, and takes out the columns that become folders. This must outlive it.
  Result<> Divide(Collection& collection, Environment& environment) const;

  /// Those that are written even without rows, so that none of an earlier run is left in its place.
  [[nodiscard]] Result<std::vector<std::string>> CertainPaths(bool has_rows) const;

  /// All paths are below it.
  [[nodiscard]] const std::string& root() const { return root_; }

  /// For people: the one path, or a pattern.
  [[nodiscard]] std::string Describe() const;

  [[nodiscard]] bool is_named() const { return by_ == By::kFileColumn || has_names(); }

 private:
  enum class By : std::uint8_t { kNothing, kFileColumn, kFolderColumn };
  enum class Method : std::uint8_t { kRoundRobin, kHash, kKey, kDynamicRange, kRange };

  explicit FileNames(const SinkRows& rows) : rows_(&rows) {}

  Result<> ReadPartitioning(const Node& options);
  [[nodiscard]] bool has_names() const { return !names_.empty() || !pattern_.empty(); }
  [[nodiscard]] std::string NumberSql() const;
  [[nodiscard]] std::string NameOf(std::int64_t partition) const;
  [[nodiscard]] Result<std::string> PathOf(const Engine::TextRow& keys) const;
  [[nodiscard]] Result<std::string> Checked(const std::string& below_root) const;

  const SinkRows* rows_;
  std::string root_;
  NameRule allows_name_ = nullptr;
  std::string default_ending_;
  std::vector<std::string> names_;
  std::string pattern_;
  By by_ = By::kNothing;
  Method method_ = Method::kRoundRobin;
  std::int64_t partitions_ = 1;
};

/// The expression that gives a column as text, as the flow's `toString` would.
Result<std::string> TextSql(const StreamColumn& column, Environment& environment);

}  // namespace haul::flow
