#include "flow/ends/dataset.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "database/dataset.h"
#include "factory/legacy.h"
#include "factory/sql_pool.h"

namespace haul::flow {
namespace {

constexpr std::array kContainerKeys = {"container", "fileSystem", "bucketName"};

struct InlineFormat {
  std::string_view name;
  std::string_view dataset_type;
  std::string_view codec_key;  ///< In its dataset. If empty, that has a `compression` object.
};

constexpr auto kInlineFormats = std::to_array<InlineFormat>({
    {.name = "delimited", .dataset_type = "DelimitedText", .codec_key = "compressionCodec"},
    {.name = "parquet", .dataset_type = "Parquet", .codec_key = "compressionCodec"},
    {.name = "orc", .dataset_type = "Orc", .codec_key = "orcCompressionCodec"},
    {.name = "avro", .dataset_type = "Avro", .codec_key = "avroCompressionCodec"},
    {.name = "json", .dataset_type = "Json"},
    {.name = "xml", .dataset_type = "Xml"},
    {.name = "excel", .dataset_type = "Excel"},
});

/// Those that a dataset spells alike.
const std::vector<std::string_view> kFormatOptions = {
    "columnDelimiter", "rowDelimiter", "quoteChar",  "escapeChar", "nullValue",
    "encodingName",    "sheetName",    "sheetIndex", "range",      "firstRowAsHeader"};

bool Is(const Node& node, std::string_view text) {
  return EqualsIgnoringCase(ToText(node.json()), text);
}

Node ContainerIn(const Node& object) {
  const auto* key =
      std::ranges::find_if(kContainerKeys, [&](const char* each) { return object[each].exists(); });
  return key == kContainerKeys.end() ? Node() : object[*key];
}

/// A reference, with the activity's arguments over its own.
Result<Node> WithArguments(const Node& reference, const Node& arguments, const Scope& scope) {
  Json merged = HAUL_TRY(HAUL_TRY(reference.RequiredObject()).Resolved(scope)).json();
  if (!arguments.IsSet()) return Node(std::move(merged), reference.where());
  Json& own = merged["parameters"];
  if (!own.is_object() || !arguments.json().is_object()) {
    own = arguments.json();
  } else {
    own.update(arguments.json());
  }
  return Node(std::move(merged), reference.where());
}

Json LocationOf(const Node& options, const LinkedService& service, const Connectors& connectors) {
  const Node& type = service.original_type.exists() ? service.original_type : service.type;
  std::string_view container_key;
  for (const StoreConnector& store : connectors.stores) {
    if (std::ranges::any_of(store.service_types, std::bind_front(Is, type))) {
      container_key = store.container_key;
    }
  }
  Json location = {{"folderPath", options["folderPath"].json()},
                   {"fileName", options["fileName"].json()}};
  const Node container = ContainerIn(options);
  if (!container_key.empty()) {
    location[container_key] = container.json();
  } else if (container.exists()) {
    location["folderPath"] = ToText(container.json()) + '/' + ToText(location["folderPath"]);
  }
  return location;
}

Json FilePropertiesOf(const Node& options, const InlineFormat& format) {
  Json properties = Json::object();
  for (const std::string_view key : kFormatOptions) {
    if (options[key].exists()) properties[key] = options[key].json();
  }
  if (const Node header = options["columnNamesAsHeader"]; header.exists()) {
    properties["firstRowAsHeader"] = header.json();
  }
  const Node codec =
      options[options["compressionType"].IsSet() ? "compressionType" : "compressionCodec"];
  const Json level = options["compressionLevel"].json();
  if (!codec.IsSet()) return properties;
  if (format.codec_key.empty()) {
    properties["compression"] = {{"type", codec.json()}, {"level", level}};
  } else {
    properties[format.codec_key] = codec.json();
    if (format.name == "delimited") properties["compressionLevel"] = level;
  }
  return properties;
}

/// A workspace's lake database is Spark's, and has no linked service. A database stands in for it.
Result<LinkedService> LakeDatabase(const Node& options, const Surroundings& around) {
  const Node name = options["database"];
  LinkedService service = HAUL_TRY(FollowSqlPool(
      around.factory, Node({{"referenceName", name.json()}}, name.where()), around.scope));
  service.original_type = Node("SqlServer", name.where());
  if (service.is_bound) return service;
  service.type = service.original_type;
  if (around.bindings.local_folder) return service;
  return Fail(
      {.fault = Fault::kNeedsCredential,
       .code = "NotSupported",
       .where = name.where(),
       .message = fmt::format("haul cannot reach the lake database {}", Quote(service.name)),
       .remedy = "Use --local, or bind a linked service of that name to a database."});
}

Result<LinkedService> ServiceOf(const EndDefinition& end, const Surroundings& around) {
  const Node& options = end.options;
  if (const Node reference = end.entry["linkedService"]; reference.exists()) {
    return FollowLinkedService(
        around.factory, HAUL_TRY(WithArguments(reference, end.service_arguments, around.scope)),
        around.scope, around.secrets);
  }
  if (Is(options["databaseType"], "spark")) return LakeDatabase(options, around);
  if (!options["database"].IsSet()) {
    return options.Invalid("the flow's JSON gives it neither a dataset nor a linked service");
  }
  return FollowSqlPool(around.factory,
                       Node({{"referenceName", options["database"].json()}}, options.where()),
                       around.scope);
}

Result<Dataset> InlineDataset(const EndDefinition& end, const Surroundings& around) {
  const Node& options = end.options;
  const Node format = options["format"];
  const auto* files = std::ranges::find_if(
      kInlineFormats, [&](const InlineFormat& each) { return Is(format, each.name); });
  const bool is_table = Is(format, "table") || Is(format, "query") || Is(format, "procedure");
  const bool is_entity = Is(format, "dynamicsformat");
  if (format.IsSet() && files == kInlineFormats.end() && !is_table && !is_entity) {
    return format.Unsupported(
        fmt::format("haul has no inline format {}", Quote(ToText(format.json()))));
  }
  Dataset dataset{.name = end.name};
  dataset.service = HAUL_TRY(ServiceOf(end, around));
  const LinkedService& service = dataset.service;
  std::string type;
  Json properties;
  if (is_table) {
    const DatabaseConnector* connector =
        FindDatabaseConnector(service.type, around.connectors.databases);
    if (connector == nullptr) {
      return service.type.Unsupported(
          fmt::format("haul has no database of type {}", Quote(ToText(service.type.json()))));
    }
    type = connector->dataset_types[0];
    properties = {{"schema", options["schemaName"].json()}, {"table", options["tableName"].json()}};
  } else if (is_entity) {
    type = ToText(service.type.json()) + "Entity";
    properties = {{"entityName", options["entity"].json()}};
  } else {
    HAUL_TRY(format.RequiredText());
    type = files->dataset_type;
    properties = FilePropertiesOf(options, *files);
    properties["location"] = LocationOf(options, service, around.connectors);
  }
  dataset.type = Node(type, format.where());
  dataset.type_properties = Node(std::move(properties), options.where());
  return dataset;
}

Result<Dataset> DatasetOf(const EndDefinition& end, const Surroundings& around) {
  const Node reference = end.entry["dataset"];
  if (!reference.exists()) return InlineDataset(end, around);
  const Node given = HAUL_TRY(WithArguments(reference, end.dataset_arguments, around.scope));
  return Modernised(HAUL_TRY(FollowDataset(around.factory, given, around.scope, around.secrets)),
                    true);
}

}  // namespace

Result<EndDataset> EndDataset::Of(const EndDefinition& end, const Surroundings& surroundings) {
  EndDataset found;
  found.dataset = HAUL_TRY(DatasetOf(end, surroundings));
  const Dataset& dataset = found.dataset;
  const Connectors& connectors = surroundings.connectors;
  const auto table = std::ranges::find_if(connectors.tables, [&](const TableConnector& each) {
    return Is(dataset.type, each.dataset_type);
  });
  if (TableDataset::Is(dataset, connectors.databases)) {
    const LinkedService& service = dataset.service;
    const DatabaseConnector* connector =
        FindDatabaseConnector(service.original_type, connectors.databases);
    if (connector == nullptr) connector = FindDatabaseConnector(service.type, connectors.databases);
    found.holds = Holds::kTable;
    if (connector != nullptr) found.end_type = connector->end_types[0];
  } else if (table != connectors.tables.end()) {
    found.holds = Holds::kService;
    found.end_type = table->end_type;
  } else if (Is(dataset.type, "Binary")) {
    return dataset.type.Invalid("a data flow needs rows, and a Binary dataset has none");
  } else {
    found.end_type = ToText(dataset.type.json());
    const Node container = ContainerIn(dataset.type_properties["location"]);
    found.container = HAUL_TRY(PathOf(container.exists() ? container : ContainerIn(end.options)));
  }
  return found;
}

Properties EndDataset::Options() {
  return Properties{.used = kFormatOptions} +
         Properties{.used = {"format", "store", "container", "fileSystem", "bucketName",
                             "folderPath", "fileName", "columnNamesAsHeader", "compressionCodec",
                             "compressionType", "compressionLevel", "schemaName", "tableName",
                             "database", "databaseType", "entity"},
                    .cosmetic = {"manifestType", "batchSize"}};
}

void EndDataset::Default(const std::string& key, const Json& value) {
  const Node& given = dataset.type_properties;
  if (!given.json().is_object() || given[key].IsSet()) return;
  Json properties = given.json();
  properties[key] = value;
  dataset.type_properties = Node(std::move(properties), given.where());
}

std::string WarningOn(const EndDefinition& end, std::string_view role, std::string_view what) {
  return fmt::format("The {} {} {}", role, Quote(end.name), what);
}

}  // namespace haul::flow
