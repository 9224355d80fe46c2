#pragma once

// The T-SQL that makes a pool read files. It may hold a secret, so it must never be shown.

#include <array>
#include <string>
#include <vector>

#include "copy/warehouse/file_format.h"
#include "copy/warehouse/settings.h"
#include "copy/warehouse/storage.h"
#include "database/table.h"

namespace haul::warehouse {

/// A column of the table, and the field of the files that goes into it.
struct Feed {
  SqlColumn column;
  std::size_t field = 0;  ///< From 0.
};

/// Files in a storage account, and what becomes of their fields.
struct ExternalLoad {
  const Settings& settings;
  Account account;
  std::string path;  ///< Of a file or folder, from its container on.
  bool is_folder = false;
  FileFormat format;
  Schema fields;
  std::vector<Feed> feeds;
};

/// `table` has its quotes.
std::string CopyInto(const std::string& table, const ExternalLoad& load);

/// Makes a credential, a data source, a file format and a table, which all have the name of
/// `table`.
std::array<std::string, 4> CreateExternalObjects(const SqlName& table, const ExternalLoad& load);

std::string InsertFromExternal(const std::string& table, const SqlName& external,
                               const ExternalLoad& load);

}  // namespace haul::warehouse
