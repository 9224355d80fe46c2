#include "copy/ends.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "copy/database_ends.h"
#include "database/dataset.h"
#include "factory/legacy.h"
#include "format/wrapping.h"
#include "store/path.h"

namespace haul {
namespace {

const Properties kAnyEnd = {.used = {"type", "maxConcurrentConnections"},
                            .cosmetic = {"disableMetricsCollection"}};
const Properties kEnd = kAnyEnd + Properties{.used = {"storeSettings", "formatSettings"}};
const Properties kSource = {.used = {"additionalColumns"},
                            .cosmetic = {"sourceRetryCount", "sourceRetryWait"}};
const Properties kSink = {
    .cosmetic = {"writeBatchSize", "writeBatchTimeout", "sinkRetryCount", "sinkRetryWait"}};
const Properties kWriteSettings = {.used = {"copyBehavior", "maxConcurrentConnections"},
                                   .cosmetic = {"type", "disableMetricsCollection"}};
const Properties kTyped = {.cosmetic = {"type"}};

/// What sources and sinks have in common.
struct End {
  const FormatConnector* format;
  BoundStore bound;
  std::string store_type;
  Location location;
  Compression compression;
};

Result<> CheckType(const Node& settings, const std::string& expected, const Dataset& dataset) {
  if (HAUL_TRY(settings.RequiredObject())["type"].Choice({expected})) return {};
  return settings["type"].Invalid(
      fmt::format("it must be {} to suit the dataset {}", expected, Quote(dataset.name)));
}

Result<End> ReadEnd(const Dataset& dataset, const Node& settings, std::string_view role,
                    const Surroundings& surroundings) {
  const std::string type = HAUL_TRY(dataset.type.RequiredText());
  const std::vector<FormatConnector>& formats = surroundings.connectors.formats;
  const auto format = std::ranges::find_if(
      formats, [&](const FormatConnector& known) { return EqualsIgnoringCase(known.name, type); });
  if (format == formats.end()) {
    std::vector<std::string> names;
    std::ranges::transform(formats, std::back_inserter(names), &FormatConnector::name);
    std::ranges::transform(surroundings.connectors.tables, std::back_inserter(names),
                           &TableConnector::dataset_type);
    return dataset.type.Unsupported(fmt::format("haul has no datasets of type {}", Quote(type)),
                                    Suggest(type, names));
  }
  // The store first: what suits one that haul lacks is not for haul to judge.
  End end{.format = &*format};
  end.bound =
      HAUL_TRY(BindStore(dataset.service, surroundings.connectors.stores, surroundings,
                         {.location = dataset.type_properties["location"], .settings = settings}));
  HAUL_TRY(CheckType(settings, format->name + std::string(role), dataset));
  HAUL_TRY(dataset.type_properties.Check(format->dataset + Properties{.used = {"location"}}));
  end.store_type = HAUL_TRY(dataset.service.type.RequiredText());
  end.location =
      HAUL_TRY(Location::From(dataset.type_properties["location"], *end.bound.connector));
  if (format->compression) end.compression = HAUL_TRY(format->compression(dataset.type_properties));
  return end;
}

Result<std::vector<Source::AdditionalColumn>> ReadAdditionalColumns(const Node& list) {
  std::vector<Source::AdditionalColumn> columns;
  for (const Node& entry : HAUL_TRY(list.Elements())) {
    HAUL_TRY(entry.Check({.used = {"name", "value"}}));
    Source::AdditionalColumn& column = columns.emplace_back(HAUL_TRY(entry["name"].RequiredText()));
    if (entry["value"].exists()) column.value = ToText(entry["value"].json());
  }
  return columns;
}

Result<bool> KeepsArchiveName(const Node& settings) {
  HAUL_TRY(settings.Check(kTyped + Properties{.used = {"preserveZipFileNameAsFolder",
                                                       "preserveCompressionFileNameAsFolder"}}));
  return settings["preserveZipFileNameAsFolder"].BooleanOr(
      HAUL_TRY(settings["preserveCompressionFileNameAsFolder"].BooleanOr(true)));
}

Result<> ReadFileSplitting(const Node& settings, Sink& sink) {
  sink.max_rows_per_file = HAUL_TRY(settings["maxRowsPerFile"].IntegerOr(0, 1));
  sink.file_name_prefix = HAUL_TRY(PathOf(settings["fileNamePrefix"]));
  return {};
}

const TableConnector* TableOf(const Dataset& dataset, const Surroundings& surroundings) {
  const std::vector<TableConnector>& tables = surroundings.connectors.tables;
  const auto found = std::ranges::find_if(tables, [&](const TableConnector& table) {
    return EqualsIgnoringCase(table.dataset_type, ToText(dataset.type.json()));
  });
  return found == tables.end() ? nullptr : &*found;
}

Result<TableRequest> RequestFor(const TableConnector& table, const Dataset& dataset,
                                const Node& settings, const Surroundings& surroundings) {
  const LinkedService& service = dataset.service;
  if (!service.type.Choice({table.service_type})) {
    return service.type.Invalid(fmt::format("it must be {} to suit the dataset {}",
                                            table.service_type, Quote(dataset.name)));
  }
  HAUL_TRY(dataset.type_properties.Check(table.dataset));
  const Node properties = HAUL_TRY(service.type_properties.Resolved(service.scope));
  HAUL_TRY(properties.Check(table.service));
  return TableRequest{
      .dataset = dataset, .service = properties, .settings = settings, .access = surroundings};
}

Result<Source> ReadTableSource(const TableConnector& table, const Dataset& dataset,
                               const Node& settings, const Surroundings& surroundings) {
  HAUL_TRY(CheckType(settings, table.end_type + "Source", dataset));
  HAUL_TRY(settings.Check(kAnyEnd + kSource + table.source_settings));
  const TableSource opened =
      HAUL_TRY(RequestFor(table, dataset, settings, surroundings).and_then(table.source));
  Source source{.store_type = table.service_type,
                .store = opened.store,
                .selection = {.recursive = false},
                .format = opened.format,
                .is_table = true,
                .has_names = opened.has_name};
  source.additional_columns = HAUL_TRY(ReadAdditionalColumns(settings["additionalColumns"]));
  return source;
}

Result<Sink> ReadTableSink(const TableConnector& table, const Dataset& dataset,
                           const Node& settings, const Surroundings& surroundings) {
  HAUL_TRY(CheckType(settings, table.end_type + "Sink", dataset));
  HAUL_TRY(settings.Check(kAnyEnd + kSink + table.sink_settings));
  const TableSink opened =
      HAUL_TRY(RequestFor(table, dataset, settings, surroundings).and_then(table.sink));
  return Sink{.store_type = table.service_type,
              .store = opened.store,
              .file_name = "rows",
              .behavior = CopyBehavior::kMergeFiles,
              .format = opened.format,
              .is_table = true};
}

}  // namespace

Result<LogPlace> ReadLogPlace(const Node& settings, const Surroundings& surroundings) {
  const LinkedService service =
      HAUL_TRY(FollowLinkedService(surroundings.factory, settings["linkedServiceName"],
                                   surroundings.scope, surroundings.secrets));
  const BoundStore bound = HAUL_TRY(
      BindStore(service, surroundings.connectors.stores, surroundings, {.settings = settings}));
  const std::string folder = HAUL_TRY(PathOf(settings["path"]));
  return LogPlace{.store = bound.store, .folder = folder};
}

Result<Source> ReadSource(const Dataset& dataset, const Node& given,
                          const Surroundings& surroundings) {
  if (TableDataset::Is(dataset, surroundings.connectors.databases)) {
    Source source = HAUL_TRY(ReadDatabaseSource(dataset, given, kAnyEnd + kSource, surroundings));
    source.additional_columns = HAUL_TRY(ReadAdditionalColumns(given["additionalColumns"]));
    return source;
  }
  if (const TableConnector* table = TableOf(dataset, surroundings)) {
    return ReadTableSource(*table, dataset, given, surroundings);
  }
  const Node settings = HAUL_TRY(ModernisedEnd(given, dataset, "Source"));
  const End end = HAUL_TRY(ReadEnd(dataset, settings, "Source", surroundings));
  HAUL_TRY(settings.Check(kEnd + kSource));
  const Node format_settings = settings["formatSettings"];
  HAUL_TRY(format_settings.Check(end.format->read_settings + kTyped +
                                 Properties{.used = {"compressionProperties"}}));
  Source source{.store_type = end.store_type,
                .store = end.bound.store,
                .dataset_folder = end.location.folder,
                .compression = end.compression};
  source.keeps_archive_name = HAUL_TRY(KeepsArchiveName(format_settings["compressionProperties"]));
  source.selection =
      HAUL_TRY(Selection::From(end.location, settings["storeSettings"], *end.bound.connector));
  source.additional_columns = HAUL_TRY(ReadAdditionalColumns(settings["additionalColumns"]));
  source.deletes_files =
      HAUL_TRY(settings["storeSettings"]["deleteFilesAfterCompletion"].BooleanOr(false));
  if (end.format->reader) {
    source.format = Compressed(
        HAUL_TRY(end.format->reader(dataset.type_properties, format_settings)), end.compression);
  }
  return source;
}

Result<Sink> ReadSink(const Dataset& dataset, const Node& given, const Surroundings& surroundings) {
  if (TableDataset::Is(dataset, surroundings.connectors.databases)) {
    return ReadDatabaseSink(dataset, given, kAnyEnd + kSink, surroundings);
  }
  if (const TableConnector* table = TableOf(dataset, surroundings)) {
    return ReadTableSink(*table, dataset, given, surroundings);
  }
  const Node settings = HAUL_TRY(ModernisedEnd(given, dataset, "Sink"));
  const End end = HAUL_TRY(ReadEnd(dataset, settings, "Sink", surroundings));
  HAUL_TRY(settings.Check(kEnd + kSink));
  if (end.bound.connector->is_one_download)
    return dataset.service.type.Invalid("it can only be a source");
  HAUL_TRY(settings["storeSettings"].Check(kWriteSettings + end.bound.connector->write_settings));
  const std::string path = JoinPath(end.location.folder, end.location.file_name);
  if (path.contains('*')) {
    return dataset.type_properties["location"].Invalid(
        fmt::format("the sink's path {} has a wildcard", Quote(path)), {},
        "WildcardPathSinkNotSupported");
  }
  Sink sink{.store_type = end.store_type,
            .store = end.bound.store,
            .allows_name = end.bound.connector->allows_name,
            .ignores_case = end.bound.connector->ignores_case && end.bound.store->is_remote(),
            .folder = end.location.file_name.empty() ? path : ParentOf(path),
            .file_name = NameOf(end.location.file_name),
            .compression = end.compression};
  sink.behavior =
      static_cast<CopyBehavior>(HAUL_TRY(settings["storeSettings"]["copyBehavior"].Choice(
          {"PreserveHierarchy", "FlattenHierarchy", "MergeFiles"})));
  for (const Node& pair : HAUL_TRY(settings["storeSettings"]["metadata"].Elements())) {
    const std::string name = HAUL_TRY(pair["name"].RequiredText());
    sink.attributes.metadata[name] = HAUL_TRY(pair["value"].TextOr(""));
  }
  const Node format_settings = settings["formatSettings"];
  if (end.format->reader && !end.format->writer) {
    return dataset.type.Unsupported(fmt::format("haul does not write {} files", end.format->name));
  }
  if (!end.format->writer) return format_settings.Check(kTyped).transform([&] { return sink; });
  HAUL_TRY(format_settings.Check(end.format->write_settings + kTyped +
                                 Properties{.used = {"maxRowsPerFile", "fileNamePrefix"}}));
  HAUL_TRY(ReadFileSplitting(format_settings, sink));
  sink.format = Compressed(HAUL_TRY(end.format->writer(dataset.type_properties, format_settings)),
                           end.compression);
  return sink;
}

}  // namespace haul
