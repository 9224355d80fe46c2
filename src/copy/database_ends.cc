#include "copy/database_ends.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "copy/table_format.h"
#include "copy/warehouse/settings.h"
#include "database/load/sink.h"
#include "database/read/result_rows.h"
#include "store/path.h"
#include "store/spooled_store.h"

namespace haul {
namespace {

/// A host has many spellings. A place ends in its database's name.
bool MayBeOne(const Database& one, const Database& other) {
  return one.dialect->family == other.dialect->family &&
         EqualsIgnoringCase(NameOf(one.place), NameOf(other.place));
}

void Open(Source& source, DatabaseSource what, bool spools, const Cancellation& cancellation) {
  source.database = std::make_shared<DatabaseSource>(what);
  TableSource opened = OpenResult(std::move(what), spools, cancellation);
  source.store = std::move(opened.store);
  source.format = std::move(opened.format);
  source.has_names = opened.has_name;
}

}  // namespace

Result<Source> ReadDatabaseSource(const Dataset& dataset, const Node& settings,
                                  const Properties& common, const Surroundings& surroundings) {
  const TableDataset table =
      HAUL_TRY(TableDataset::From(dataset, surroundings.connectors.databases, surroundings));
  const DatabaseConnector& connector = *table.database.connector;
  HAUL_TRY(table.CheckEnd(settings, "Source"));
  HAUL_TRY(settings.Check(common + DatabaseSource::Settings() + connector.source_settings));
  Source source{.store_type = std::string(connector.service_type),
                .selection = {.recursive = false},
                .is_table = true};
  Open(source, HAUL_TRY(DatabaseSource::From(table, settings)), false, {});
  return source;
}

Result<Sink> ReadDatabaseSink(const Dataset& dataset, const Node& settings,
                              const Properties& common, const Surroundings& surroundings) {
  const TableDataset table =
      HAUL_TRY(TableDataset::From(dataset, surroundings.connectors.databases, surroundings));
  const DatabaseConnector& connector = *table.database.connector;
  HAUL_TRY(table.CheckEnd(settings, "Sink"));
  const Properties of_pool =
      connector.engine == Engine::kSqlPool ? warehouse::Settings::Keys() : Properties();
  HAUL_TRY(settings.Check(common + DatabaseSink::Settings() + connector.sink_settings + of_pool));
  const auto sink =
      std::make_shared<const DatabaseSink>(HAUL_TRY(DatabaseSink::From(table, settings)));
  return Sink{.store_type = std::string(connector.service_type),
              .store = OpenSpooledSink(sink->Place(), nullptr),
              .file_name = "rows",
              .behavior = CopyBehavior::kMergeFiles,
              .format = TableFormat(nullptr),
              .is_table = true,
              .database = sink};
}

std::vector<std::string> DatabaseWarnings(const CopyDefinition& copy) {
  std::vector<std::string> warnings;
  if (copy.source.database) warnings = copy.source.database->Warnings();
  if (copy.sink.database) warnings.append_range(copy.sink.database->Warnings());
  return warnings;
}

void OpenDatabaseSource(CopyDefinition& copy, const Cancellation& cancellation) {
  if (!copy.source.database) return;
  DatabaseSource source = *copy.source.database;
  if (copy.most_files_at_once != SIZE_MAX) source.parts = copy.most_files_at_once;
  // A query that is still running could wait for the load's locks, and the load for its rows.
  // And to find the rows that a database has refused, a copy reads its source again.
  const DatabaseSink* sink = copy.sink.database.get();
  const bool spools =
      sink != nullptr && ((copy.tolerance.incompatible_rows && !copy.warehousing) ||
                          MayBeOne(sink->dataset.database, source.dataset.database));
  // More readers would not make a load faster, and might take the last connection from it.
  if (sink != nullptr && source.partitioning.by == Partitioning::By::kNothing) source.parts = 1;
  Open(copy.source, std::move(source), spools, cancellation);
}

void NarrowDatabaseSource(CopyDefinition& copy, DatabaseSource::Cut cut,
                          const Cancellation& cancellation) {
  DatabaseSource source = *copy.source.database;
  source.cut = std::move(cut);
  source.most_connections = 1;
  Open(copy.source, std::move(source), false, cancellation);
}

}  // namespace haul
