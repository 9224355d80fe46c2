#pragma once

#include <cstdint>
#include <span>

#include "database/embedded/catalog_store.h"
#include "database/tsql/changes.h"

namespace haul::embedded {

/// Carries out one statement that changes tables or definitions, inside Session::Change().
class Definer {
 public:
  Definer(Session& session, CatalogStore& store, const tsql::Surroundings& surroundings)
      : session_(session), store_(store), surroundings_(surroundings), translator_(surroundings) {}

  // Each returns the rows that it has affected.

  Result<std::int64_t> operator()(const tsql::Creation& creation);
  Result<std::int64_t> operator()(const tsql::Alteration& alteration);
  Result<std::int64_t> operator()(const tsql::Removal& removal);
  Result<std::int64_t> operator()(const tsql::SchemaChange& change);
  Result<std::int64_t> operator()(const tsql::Truncation& truncation);
  Result<std::int64_t> operator()(const tsql::Change& change);

  /// Checks all rules that new rows may have broken.
  Result<> CheckRows(const tsql::Object& table);

  /// The highest value of its identity column, if it has one, and rows.
  Result<std::optional<std::string>> LastIdentity(const tsql::Object& table);

 private:
  Result<const tsql::Object*> FindTable(const SqlName& name);
  Result<const tsql::Object*> Make(tsql::Object object);
  Result<> Drop(const tsql::Object& object);
  Result<> Rebuild(const tsql::Object& old, tsql::Object changed);
  [[nodiscard]] Result<> RefuseIfReferenced(const tsql::Object& table) const;
  Result<> RememberIdentity(const tsql::Object& table);
  Result<> Check(std::span<const tsql::Rule> rules);

  Session& session_;
  CatalogStore& store_;
  const tsql::Surroundings& surroundings_;
  tsql::Translator translator_;
};

}  // namespace haul::embedded
