#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "database/embedded/session.h"
#include "database/tsql/catalog.h"

namespace haul::embedded {

/// Keeps what T-SQL has declared and DuckDB does not know, as JSON: that of a table in its comment,
/// which goes where the table goes, and views, procedures and types in the table `haul.objects`.
class CatalogStore {
 public:
  explicit CatalogStore(Session& session) : session_(session) {}

  /// As the session sees it now. Pointers into it last until the next call.
  Result<const tsql::Catalog*> Get();

  // These belong in Session::Change(), after Get(). They neither make nor drop a table.

  Result<const tsql::Object*> Save(tsql::Object object);
  Result<> Forget(const tsql::Object& object);
  Result<> AddSchema(const std::string& name);
  Result<> DropSchema(const std::string& name);

 private:
  Result<> Load();
  Result<> LoadTables();

  Session& session_;
  tsql::Catalog catalog_;
  std::optional<std::int64_t> version_;
};

/// In the terms of the Connection.
SqlTable Described(const tsql::Object& table);

}  // namespace haul::embedded
