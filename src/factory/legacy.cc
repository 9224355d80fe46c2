#include "factory/legacy.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace haul {
namespace {

constexpr auto kDatasetTypes = std::to_array<std::string_view>(
    {"AzureBlob", "AzureBlobFSFile", "AzureDataLakeStoreFile", "FileShare", "AmazonS3Object"});

bool HasType(const Dataset& dataset, std::string_view type) {
  return EqualsIgnoringCase(ToText(dataset.type.json()), type);
}

bool IsLegacy(const Dataset& dataset) {
  return std::ranges::any_of(kDatasetTypes, [&](auto type) { return HasType(dataset, type); });
}

Json MembersOf(const Node& node) { return node.json().is_object() ? node.json() : Json::object(); }

/// Removes a member, and returns it. What is left in the end is refused by its name.
Json Take(Json& object, std::string_view key) {
  for (const std::string& name : KeysOf(object)) {
    if (!EqualsIgnoringCase(name, key)) continue;
    Json value = std::move(object[name]);
    object.erase(name);
    return value;
  }
  return nullptr;
}

void Move(Json& from, std::initializer_list<const char*> keys, Json& to) {
  for (const char* key : keys) {
    if (Json value = Take(from, key); !value.is_null()) to[key] = std::move(value);
  }
}

bool HasWildcard(const Json& path) { return ToText(path).find_first_of("*?") != std::string::npos; }

/// Paths go to `location`, and all that selects among files to `selection`.
void SplitPlace(Json& properties, Json& location, Json& selection) {
  Move(properties, {"bucketName", "version"}, location);
  Move(properties, {"modifiedDatetimeStart", "modifiedDatetimeEnd", "prefix"}, selection);
  Json folder = Take(properties, "folderPath");
  Json name = Take(properties, "fileName");
  if (const Json key = Take(properties, "key"); HasWildcard(key)) {
    const std::string path = '/' + ToText(key);
    folder = path.substr(0, path.rfind('/'));
    name = path.substr(path.rfind('/') + 1);
  } else if (!key.is_null()) {
    folder = key;
  }
  (HasWildcard(folder) ? selection["wildcardFolderPath"] : location["folderPath"]) = folder;
  (HasWildcard(name) ? selection["wildcardFileName"] : location["fileName"]) = name;
  if (Json filter = Take(properties, "fileFilter"); ToText(name).empty() && !filter.is_null()) {
    selection["wildcardFileName"] = std::move(filter);
  }
}

/// TextFormat has other defaults than DelimitedText.
Result<> AddTextDefaults(const Node& format, Json& properties) {
  Take(properties, "treatEmptyAsNull");
  Json& more_nulls = properties["otherNullValues"] = Json::array();
  if (HAUL_TRY(format["treatEmptyAsNull"].BooleanOr(true))) more_nulls.push_back("");
  if (!format["nullValue"].exists()) {
    properties["nullValue"] = "\\N";
    more_nulls.push_back("NULL");
  }
  for (const char* key : {"quoteChar", "escapeChar"}) {
    if (!format[key].exists()) properties[key] = "";
  }
  if (const Node compression(Take(properties, "compression"), ""); compression.IsSet()) {
    properties["compressionCodec"] = compression["type"].json();
    properties["compressionLevel"] = compression["level"].json();
  }
  return {};
}

}  // namespace

bool HoldsBytes(const Dataset& dataset) {
  return IsLegacy(dataset) ? !dataset.type_properties["format"].IsSet()
                           : HasType(dataset, "Binary");
}

Result<Dataset> Modernised(Dataset dataset, bool needs_rows) {
  if (!IsLegacy(dataset)) return dataset;
  constexpr std::array kTypes = {"DelimitedText", "Json", "Avro", "Orc", "Parquet"};
  const Node format = dataset.type_properties["format"];
  const std::size_t choice = HAUL_TRY(format["type"].Choice(
      {"TextFormat", "JsonFormat", "AvroFormat", "OrcFormat", "ParquetFormat"}));
  const bool has_rows = needs_rows || format.IsSet();

  Json properties = MembersOf(dataset.type_properties);
  Take(properties, "format");
  properties.update(MembersOf(format));
  Take(properties, "type");
  Json location = Json::object();
  Json implied = {{"selection", Json::object()}};
  SplitPlace(properties, location, implied["selection"]);
  Move(properties, {"skipLineCount", "filePattern"}, implied);
  if (has_rows && choice == 0) HAUL_TRY(AddTextDefaults(format, properties));
  properties["location"] = std::move(location);

  dataset.type = Node(has_rows ? kTypes.at(choice) : "Binary", dataset.type.where());
  dataset.legacy_settings = Node(std::move(implied), dataset.type_properties.where());
  dataset.type_properties = Node(std::move(properties), dataset.type_properties.where());
  return dataset;
}

Result<Node> ModernisedEnd(const Node& settings, const Dataset& dataset, std::string_view role) {
  const Node& implied = dataset.legacy_settings;
  const bool has_leftover = settings["storeSettings"].exists() && settings["recursive"].exists();
  if (!implied.exists() && (!has_leftover || settings.is_unknown())) return settings;
  Json end = MembersOf(HAUL_TRY(settings.RequiredObject()));
  // Where the portal has upgraded a source, it leaves this behind, without effect.
  if (has_leftover) Take(end, "recursive");
  if (!implied.exists()) return Node(std::move(end), settings.where());
  Take(end, "type");
  Json store = implied["selection"].json();
  Move(end, {"recursive", "copyBehavior"}, store);
  Json format = Json::object();
  if (role == "Sink") {
    format["filePattern"] = implied["filePattern"].json();
  } else if (HAUL_TRY(implied["skipLineCount"].IntegerOr(0, 0)) > 0) {
    format["skipLineCount"] = implied["skipLineCount"].json();
  }
  end.update({{"storeSettings", store}, {"formatSettings", format}}, true);
  return Node(std::move(end), settings.where());
}

}  // namespace haul
