#include "cli/copy_draft.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "factory/definition_file.h"
#include "store/descriptor.h"

namespace haul {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAnnotation = "haul copy";

struct Document {
  Resource kind;
  std::string_view folder;
  std::string name;
  Json properties;

  [[nodiscard]] std::string path() const { return fmt::format("{}/{}.json", folder, name); }
};

/// Doubles each `@` that would start an expression.
void MakeLiteral(Json& value) {
  if (value.is_structured()) {
    for (Json& member : value) MakeLiteral(member);
  } else if (value.is_string()) {
    auto& text = value.get_ref<std::string&>();
    for (std::size_t at = text.size(); at-- > 0;) {
      if (text[at] == '@' && (at == 0 || text[at + 1] == '{')) text.insert(at, 1, '@');
    }
  }
}

Json Reference(const std::string& name, const std::string& kind) {
  return {{"referenceName", name}, {"type", kind + "Reference"}};
}

Json DatasetOf(const CopyDraft::End& end, const std::string& service) {
  const bool is_table = end.place.is_table;
  Json properties = is_table ? end.place.location : Json{{"location", end.place.location}};
  properties.update(end.dataset);
  return {{"type", is_table ? end.type + "Table" : end.type},
          {"linkedServiceName", Reference(service, "LinkedService")},
          {"typeProperties", properties}};
}

Json SettingsOf(const CopyDraft::End& end, const char* role, const char* format_role) {
  Json settings = {{"type", end.type + role}};
  const Json& own = end.place.store_settings;
  settings.update(end.place.is_table ? own : Json{{"storeSettings", own}});
  if (end.format_settings.empty()) return settings;
  settings["formatSettings"] = {{"type", end.type + format_role}};
  settings["formatSettings"].update(end.format_settings);
  return settings;
}

Json PipelineOf(const CopyDraft& draft) {
  Json properties = {{"source", SettingsOf(draft.source, "Source", "ReadSettings")},
                     {"sink", SettingsOf(draft.sink, "Sink", "WriteSettings")}};
  if (draft.verifies) properties["validateDataConsistency"] = true;
  if (draft.skips_bad_rows) properties["enableSkipIncompatibleRow"] = true;
  if (!draft.translator.is_null()) properties["translator"] = draft.translator;
  const Json activity = {{"name", CopyDraft::kName},
                         {"type", "Copy"},
                         {"inputs", Json::array({Reference("Source", "Dataset")})},
                         {"outputs", Json::array({Reference("Sink", "Dataset")})},
                         {"typeProperties", std::move(properties)}};
  return {{"activities", Json::array({activity})}, {"annotations", Json::array({kAnnotation})}};
}

std::vector<Document> DocumentsOf(const CopyDraft& draft) {
  using enum Resource;
  std::vector<Document> documents;
  documents.emplace_back(kLinkedService, "linkedService", "SourceStore",
                         draft.source.place.service);
  documents.emplace_back(kLinkedService, "linkedService", "SinkStore", draft.sink.place.service);
  documents.emplace_back(kDataset, "dataset", "Source", DatasetOf(draft.source, "SourceStore"));
  documents.emplace_back(kDataset, "dataset", "Sink", DatasetOf(draft.sink, "SinkStore"));
  documents.emplace_back(kPipeline, "pipeline", CopyDraft::kName, PipelineOf(draft));
  for (Document& document : documents) MakeLiteral(document.properties);
  return documents;
}

/// A saved factory names each secret, for `$HAUL_SECRET_<NAME>` to supply.
void LeaveOutSecrets(Document& service) {
  for (const auto& [key, value] : service.properties["typeProperties"].items()) {
    if (!value.is_object()) continue;
    value = {{"type", "AzureKeyVaultSecret"}, {"secretName", service.name + '-' + key}};
  }
}

Result<> Write(const fs::path& path, const Json& content) {
  std::error_code ignored;  // Opening the file gives the reason.
  fs::create_directories(path.parent_path(), ignored);
  Descriptor file = HAUL_TRY(Descriptor::Open(path, O_WRONLY | O_CREAT | O_TRUNC));
  HAUL_TRY(file.Write(Dump(content, 2) + '\n'));
  return file.Close();
}

}  // namespace

Result<> CopyDraft::CheckFolder(const fs::path& folder) {
  const Result<Node> earlier =
      ReadJsonFile(folder / "pipeline" / fmt::format("{}.json", kName), "");
  if (earlier && (*earlier)["properties"]["annotations"].json() == Json::array({kAnnotation})) {
    return {};
  }
  std::error_code ignored;
  if (!fs::exists(folder, ignored) ||
      (fs::is_directory(folder, ignored) && ChildrenOf(folder).empty())) {
    return {};
  }
  return Node({}, folder)
      .Invalid("it is not an empty folder, nor one that --emit has written", "Name a new folder.");
}

Factory CopyDraft::ToFactory() const {
  std::vector<StoredDefinition> definitions;
  for (Document& document : DocumentsOf(*this)) {
    definitions.emplace_back(document.kind, document.name,
                             Node(std::move(document.properties), document.name));
  }
  return {{}, std::move(definitions), {}, {}};
}

Result<> CopyDraft::Save(const fs::path& folder) const {
  for (Document& document : DocumentsOf(*this)) {
    if (document.kind == Resource::kLinkedService) LeaveOutSecrets(document);
    HAUL_TRY(Write(folder / document.path(),
                   {{"name", document.name}, {"properties", document.properties}}));
  }
  return Write(folder / "mapping.json",
               translator.is_null() ? Json{{"type", "TabularTranslator"}} : translator);
}

std::vector<std::string> CopyDraft::BeyondAdf() const {
  std::vector<std::string> things;
  if (sink.place.location.contains("bucketName")) things.emplace_back("a bucket as a sink");
  if (sink.place.is_table && sink.type != "SqlServer") {
    things.emplace_back("tableOption for this database");
    if (sink.place.store_settings.contains("writeBehavior")) things.emplace_back("its upsert");
  }
  if (source.format_settings.contains("skipEmptyRows")) things.emplace_back("skipEmptyRows");
  if (source.dataset.contains("otherNullValues")) things.emplace_back("otherNullValues");
  for (const End* end : {&source, &sink}) {
    const Json compression = end->dataset.value("compression", Json::object());
    const std::string codec = end->dataset.value("compressionCodec", compression.value("type", ""));
    if (codec == "zstd" || codec == "lz4" || codec == "snappy") things.push_back(codec);
  }
  return things;
}

}  // namespace haul
