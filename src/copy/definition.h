#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "copy/translator.h"
#include "format/connector.h"
#include "store/connector.h"
#include "store/selection.h"
#include "table/connector.h"

namespace haul {

struct DatabaseConnector;
struct DatabaseSink;
struct DatabaseSource;
struct Warehousing;

/// The stores, formats, tables and databases that a build has.
struct Connectors {
  std::vector<StoreConnector> stores;
  std::vector<FormatConnector> formats;
  std::vector<TableConnector> tables;
  std::span<const DatabaseConnector> databases;
};

/// What a Copy's references are resolved against.
struct Surroundings : Access {
  const Connectors& connectors;
};

struct Source {
  /// `value` is text, `$$FILEPATH` or `$$COLUMN:<name>`.
  struct AdditionalColumn {
    std::string name;
    std::optional<std::string> value;
  };

  std::string store_type;
  std::shared_ptr<Store> store;
  Selection selection;
  std::string dataset_folder;
  std::shared_ptr<const ReadFormat> format;  ///< Null for Binary. It undoes the file_codec().
  Compression compression;
  bool keeps_archive_name = true;  ///< As a folder, around the files that were in it.
  std::vector<AdditionalColumn> additional_columns;
  bool deletes_files = false;
  bool is_table = false;
  bool has_names = true;                     ///< Which the sink's files can take.
  std::shared_ptr<DatabaseSource> database;  ///< What `store` and `format` read, if that is one.
};

enum class CopyBehavior : std::uint8_t { kPreserveHierarchy, kFlattenHierarchy, kMergeFiles };

/// As a value of a sink's `metadata`, the source's time.
inline constexpr std::string_view kLastModified = "$$LASTMODIFIED";

struct Sink {
  std::string store_type;
  std::shared_ptr<Store> store;
  NameRule allows_name = nullptr;
  bool ignores_case = false;
  std::string folder;
  std::string file_name;
  CopyBehavior behavior = CopyBehavior::kPreserveHierarchy;
  std::shared_ptr<const WriteFormat> format;  ///< Null for Binary. It applies the file_codec().
  Compression compression;
  std::int64_t max_rows_per_file = 0;  ///< 0 for no limit.
  std::string file_name_prefix;
  Attributes attributes;  ///< For each new file.
  bool is_table = false;
  std::shared_ptr<const DatabaseSink> database;  ///< With it, `store` only names the place.
};

/// What a copy may leave out, rather than fail.
struct Tolerance {
  bool incompatible_rows = false;
  bool missing_files = false;
  bool forbidden_files = false;
  bool invalid_names = false;
  bool inconsistent_files = false;

  [[nodiscard]] bool SkipsFile(const Error& error) const;
};

/// What `preserve` names beside attributes. Without both stores, nothing is kept.
struct KeptPermissions {
  bool acl = false;
  bool owner = false;
  bool group = false;
  std::shared_ptr<PermissionStore> from;
  std::shared_ptr<PermissionStore> to;
};

struct LogPlace {
  std::shared_ptr<Store> store;
  std::string folder;
};

struct LogSettings {
  std::optional<LogPlace> place;
  bool logs_copied_files = false;
  bool is_reliable = false;
  std::optional<LogPlace> redirect;  ///< The legacy place for skipped rows.
};

Properties CopyProperties();

/// A Copy activity, checked and with its expressions evaluated. Making one touches no store.
struct CopyDefinition {
  /// `input` is its evaluated `typeProperties`, already checked against CopyProperties().
  static Result<CopyDefinition> From(const Node& activity, const Node& input,
                                     const Surroundings& surroundings);

  Node input;  ///< Its `typeProperties`, as a run reports them.
  Source source;
  Sink sink;
  Translator translator;
  Tolerance tolerance;
  LogSettings log;
  bool is_as_is = false;  ///< Bytes are copied unparsed.
  bool verifies = false;
  bool preserves_attributes = false;
  KeptPermissions permissions;
  std::shared_ptr<const Warehousing> warehousing;  ///< If a SQL pool is to read files itself.
  std::size_t most_files_at_once = SIZE_MAX;
  std::string fingerprint;  ///< The same for two runs if one may resume the other.
  std::vector<std::string> warnings;
};

}  // namespace haul
