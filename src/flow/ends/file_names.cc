#include "flow/ends/file_names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "flow/expression/binder.h"
#include "store/path.h"

namespace haul::flow {
namespace {

constexpr std::int64_t kMostPartitions = 100'000;

/// As Spark writes the name or the value in a `key=value` folder.
std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool is_plain = static_cast<unsigned char>(c) >= ' ' &&
                          !std::string_view("\"#%'*/:=?\\\x7F{[]^").contains(c);
    escaped += is_plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return escaped;
}

}  // namespace

Result<std::string> TextSql(const StreamColumn& column, Environment& environment) {
  return HAUL_TRY(Convert({.sql = column.sql, .type = column.type}, FlowType(), environment)).sql;
}

Properties FileNames::Options() {
  return {.used = {"partitionFileNames", "filePattern", "rowUrlColumn", "rowFolderUrlColumn"}};
}

Result<FileNames> FileNames::From(const SinkRequest& request, const Sink& sink,
                                  const std::string& container) {
  const Node& options = request.end.options;
  FileNames files(request.rows);
  if (options["rowFolderUrlColumn"].IsSet()) files.by_ = By::kFolderColumn;
  if (options["rowUrlColumn"].IsSet()) files.by_ = By::kFileColumn;
  files.root_ = files.by_ == By::kNothing ? sink.folder : container;
  files.allows_name_ = sink.allows_name;
  files.default_ending_ = fmt::format("-tid-{}-c000{}{}", NewGuid(), sink.format->extension(),
                                      sink.compression.extension());
  const Node names = options["partitionFileNames"];
  for (const Node& name : names.is_unknown() ? std::vector{names} : HAUL_TRY(names.Elements())) {
    files.names_.push_back(HAUL_TRY(haul::PathOf(name)));
    if (files.names_.back().empty()) return name.Invalid("it is empty");
  }
  files.pattern_ = HAUL_TRY(haul::PathOf(options["filePattern"]));
  HAUL_TRY(files.ReadPartitioning(options));
  if (!files.names_.empty() && !names.is_unknown() &&
      std::ssize(files.names_) < files.partitions_) {
    return names.Invalid(fmt::format("it has {} for {}", Count(std::ssize(files.names_), "name"),
                                     Count(files.partitions_, "partition")),
                         "For one file, use partitionBy('hash', 1).");
  }
  return files;
}

Result<> FileNames::ReadPartitioning(const Node& options) {
  const Partitioning& partitioning = rows_->partitioning;
  const Node method(partitioning.method, options["partitionBy"].where());
  method_ = static_cast<Method>(
      HAUL_TRY(method.Choice({"roundRobin", "hash", "key", "dynamicRange", "range"})));
  if (method_ == Method::kKey) return {};
  partitions_ = std::max(partitioning.count.value_or(1), 1L);
  if (partitions_ <= kMostPartitions) return {};
  return method.Invalid(
      fmt::format("a sink may have {} at most", Count(kMostPartitions, "partition")));
}

/// Of a row's partition, from 0.
std::string FileNames::NumberSql() const {
  const std::vector<StreamColumn>& columns = rows_->partitioning.columns;
  const auto names = columns | std::views::transform(&StreamColumn::sql);
  if (columns.empty() || method_ == Method::kRoundRobin) {
    return fmt::format("({} - 1) % {}", RowNumberSql(rows_->rows), partitions_);
  }
  if (method_ == Method::kHash) {
    return fmt::format("hash({}) % {}", fmt::join(names, ", "), partitions_);
  }
  if (method_ == Method::kDynamicRange) {
    return fmt::format("(rank() OVER (ORDER BY {}) - 1) * {} // count(*) OVER ()",
                       fmt::join(names, ", "), partitions_);
  }
  std::string cases;
  for (const auto& [i, condition] : std::views::enumerate(names | std::views::take(partitions_))) {
    cases += fmt::format(" WHEN {} THEN {}", condition, i);
  }
  return fmt::format("CASE{} ELSE {} END", cases, partitions_ - 1);
}

// The keys are: the column that names a file or folder, if any; then either the values that make
// folders, or the partition's number if there are several.
Result<> FileNames::Divide(Collection& collection, Environment& environment) const {
  collection.group_of = std::bind_front(&FileNames::PathOf, this);
  if (const std::optional<StreamColumn>& column = rows_->path_column) {
    collection.keys.push_back(HAUL_TRY(TextSql(*column, environment)));
  }
  if (by_ == By::kFileColumn) return {};
  if (partitions_ > 1) collection.keys.push_back(NumberSql());
  if (method_ != Method::kKey) return {};
  for (const StreamColumn& key : rows_->partitioning.columns) {
    if (key.name.empty()) {
      return Fail(BadData("DFExecutorUserError", "a key to partition by must be a column",
                          "Derive it first, since its name is that of the folders."));
    }
    collection.keys.push_back(HAUL_TRY(TextSql(key, environment)));
    std::erase_if(collection.columns, [&](const StreamColumn& column) {
      return EqualsIgnoringCase(column.name, key.name) && column.sql == key.sql;
    });
  }
  if (!collection.columns.empty()) return {};
  return Fail(BadData("DFExecutorUserError", "its keys to partition by leave no column to write"));
}

Result<std::string> FileNames::PathOf(const Engine::TextRow& keys) const {
  auto key = keys.begin();
  std::string folder;
  if (const std::optional<StreamColumn>& column = rows_->path_column) {
    folder = HAUL_TRY(CleanPath(key++->value_or("")));
    if (folder.empty()) {
      return Fail(BadData("DFExecutorUserError",
                          fmt::format("a row has no path in the column {}", Quote(column->name))));
    }
  }
  if (by_ == By::kFileColumn) return Checked(folder);
  if (method_ == Method::kKey) {
    for (const StreamColumn& column : rows_->partitioning.columns) {
      const std::string value = Escaped(key++->value_or(""));
      folder = JoinPath(folder, fmt::format("{}={}", Escaped(column.name),
                                            value.empty() ? kNullPartition : value));
    }
  }
  return Checked(JoinPath(folder, NameOf(partitions_ > 1 ? std::stol(key->value_or("0")) : 0)));
}

std::string FileNames::NameOf(std::int64_t partition) const {
  if (partition < std::ssize(names_)) return names_[static_cast<std::size_t>(partition)];
  if (pattern_.empty()) return fmt::format("part-{:05}{}", partition, default_ending_);
  std::string name = pattern_;
  for (std::size_t at = 0; (at = name.find("[n]")) != std::string::npos;) {
    name.replace(at, 3, std::to_string(partition + 1));
  }
  return name;
}

Result<std::string> FileNames::Checked(const std::string& below_root) const {
  std::string path = JoinPath(root_, below_root);
  if (!path.contains(kStagingFolder) && (allows_name_ == nullptr || allows_name_(path)))
    return path;
  return Fail({.fault = Fault::kInvalidName,
               .code = "UserErrorInvalidFileName",
               .message = fmt::format("the store does not allow the name {}", Quote(path))});
}

Result<std::vector<std::string>> FileNames::CertainPaths(bool has_rows) const {
  std::vector<std::string> paths;
  if (by_ != By::kNothing || method_ == Method::kKey || (has_rows && !has_names())) return paths;
  for (std::int64_t i = 0; i < (has_names() ? partitions_ : 1); ++i) {
    paths.push_back(HAUL_TRY(Checked(NameOf(i))));
  }
  return paths;
}

std::string FileNames::Describe() const {
  const bool is_one =
      has_names() && by_ == By::kNothing && method_ != Method::kKey && partitions_ == 1;
  return JoinPath(root_, is_one ? NameOf(0) : "*");
}

}  // namespace haul::flow
