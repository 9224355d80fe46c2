#include "cli/copy_drafter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "cli/store_url.h"
#include "copy/unpacking.h"
#include "factory/definition_file.h"
#include "infer/mapping.h"
#include "store/path.h"

namespace haul {
namespace {

/// A place that the user has typed needs no `--live`.
const Bindings kTypedPlaces = {.is_live = true};

/// A translator, or only its list of mappings.
Result<Node> ReadMapping(const std::string& file) {
  const Node content = HAUL_TRY(ReadJsonFile(file, file));
  Node translator = content;
  if (content.json().is_array()) {
    translator = Node({{"type", "TabularTranslator"}, {"mappings", content.json()}}, file);
  }
  HAUL_TRY(Translator::From(HAUL_TRY(translator.RequiredObject()), {}, {}));
  return translator;
}

/// A flag that has no effect would leave its user with a wrong idea of the result.
Result<> RefuseIdleHints(const infer::Hints& hints, const std::string& type) {
  const bool is_text = type == "DelimitedText";
  const bool is_sheet = type == "Excel";
  const bool is_table = is_text || is_sheet;
  const auto flags = std::to_array<std::pair<const char*, bool>>({
      {"--skip-rows", hints.title_rows && !is_table},
      {"--header", hints.has_header && !is_table},
      {"--decimal", hints.decimal_mark && !is_table},
      {"--date-order", hints.date_order && !is_table},
      {"--null", hints.null_value && !is_table},
      {"--text", hints.keeps_text && !is_table},
      {"--delimiter", hints.delimiter && !is_text},
      {"--quote", hints.quote && !is_text},
      {"--escape", hints.escape && !is_text},
      {"--keep-empty-rows", hints.skips_empty_rows == false && !is_text},
      {"--encoding", hints.encoding && !is_text && type != "Json" && type != "Xml"},
      {"--sheet", hints.sheet && !is_sheet},
      {"--range", hints.range && !is_sheet},
  });
  for (const auto& [flag, is_idle] : flags) {
    if (is_idle) return Node({}, flag).Invalid("it does not apply to a source of type " + type);
  }
  return {};
}

std::string ExtensionOf(const std::string& path) {
  return ToLower(std::filesystem::path(path).extension().native());
}

void Assign(CopyDraft::End& end, FileKind::Settings settings) {
  static_cast<FileKind::Settings&>(end) = std::move(settings);
}

}  // namespace

CopyDrafter::CopyDrafter(const CopyArguments& arguments, Secrets& secrets,
                         Cancellation cancellation)
    : arguments_(arguments),
      secrets_(secrets),
      context_{.workers = workers_,
               .io_workers = workers_,
               .secrets = secrets,
               .cancellation = std::move(cancellation)} {}

Result<> CopyDrafter::FindLayout() {
  if (arguments_.mapping_file) given_mapping_ = HAUL_TRY(ReadMapping(*arguments_.mapping_file));
  HAUL_TRY(FindPlaces());
  HAUL_TRY(ChooseFormats());
  HAUL_TRY(RefuseIdleHints(arguments_.hints, draft_.source.type));
  draft_.verifies = arguments_.verifies;
  draft_.skips_bad_rows = arguments_.skips_bad_rows;
  draft_.translator = given_mapping_.json();
  HAUL_TRY(draft_.source.place.is_table ? Define() : FindFiles());
  return draft_.sink.place.is_table ? FindSinkTable() : Result<>();
}

Result<> CopyDrafter::FindPlaces() {
  draft_.source.place = HAUL_TRY(CopyPlace::OfSource(arguments_.source));
  const bool may_be_file =
      draft_.source.place.is_one_file || !ExtensionOf(StoreUrl::Shown(arguments_.sink)).empty();
  draft_.sink.place = HAUL_TRY(CopyPlace::OfSink(arguments_.sink, may_be_file));
  return DraftTables(arguments_, draft_);
}

Result<> CopyDrafter::FindSinkTable() {
  HAUL_TRY(Define());
  sink_table_ = HAUL_TRY(SinkTable::Find(copy_, context_.cancellation));
  if (sink_table_.exists) draft_ = DraftToSave();
  if (sink_table_.exists && !arguments_.replaces_rows && arguments_.upsert_keys.empty()) {
    choices_.emplace_back("to add to the rows that the table has", "--replace, --upsert");
  }
  return {};
}

CopyDraft CopyDrafter::DraftToSave() const {
  CopyDraft draft = draft_;
  if (arguments_.replaces_rows) {
    draft.sink.place.store_settings["preCopyScript"] = sink_table_.emptying;
  }
  return draft;
}

Result<> CopyDrafter::FindFiles() {
  if (arguments_.hints.encoding) draft_.source.dataset["encodingName"] = *arguments_.hints.encoding;
  HAUL_TRY(Select());
  if (!draft_.sink.place.is_table) HAUL_TRY(CheckSinkIsNoSource());
  HAUL_TRY(CheckNoSourceIsHidden());

  const bool is_sheet = draft_.source.type == "Excel";
  if (!is_sheet && draft_.source.type != "DelimitedText") {
    // The copy will not look into them, and must not pass off a cut-off file as a good one.
    if (copy_.is_as_is && copy_.source.format)
      HAUL_TRY(infer::InventoryOf(copy_.source, files_, context_));
    return FindPartitions();
  }
  sniffed_ = HAUL_TRY(
      infer::Sniff(copy_.source, files_, is_sheet, arguments_.hints, context_.cancellation));
  draft_.source.dataset.erase("sheetIndex");
  draft_.source.dataset.update(sniffed_->dataset);
  draft_.source.format_settings.update(sniffed_->format_settings);
  std::ranges::copy(sniffed_->choices, std::back_inserter(choices_));
  return FindPartitions();
}

/// A merge would lose what folders such as `year=2026` say, unless the files have it too.
Result<> CopyDrafter::FindPartitions() {
  if (copy_.sink.behavior != CopyBehavior::kMergeFiles ||
      !ParentOf(files_[0].relative_path).contains('=') || copy_.source.compression.is_archive()) {
    return {};
  }
  Json& settings = draft_.source.place.store_settings;
  settings["enablePartitionDiscovery"] = true;
  HAUL_TRY(Select());
  const Shape first = HAUL_TRY(infer::InventoryOf(copy_.source, {files_[0]}, context_)).shapes[0];
  const auto is_column = [&](const std::string& key) {
    return std::ranges::contains(first.schema, key, &Field::name);
  };
  if (std::ranges::all_of(first.partition_keys, is_column)) {
    settings.erase("enablePartitionDiscovery");
    return Select();
  }
  partition_keys_ = first.partition_keys;
  choices_.emplace_back("a column for each key in " + Quote(ParentOf(files_[0].relative_path)),
                        "--mapping");
  return {};
}

void CopyDrafter::MapPartitions() {
  if (given_mapping_.exists() || !draft_.translator.contains("mappings")) return;
  for (const std::string& key : partition_keys_) {
    const Json column = {{"name", key}, {"type", "String"}};
    draft_.translator["mappings"].push_back({{"source", column}, {"sink", column}});
  }
}

Result<> CopyDrafter::Define() {
  CopyDraft draft = draft_;
  // Files are listed as Binary, which suits no table. The folder in its place is never written.
  if (draft.source.type == "Binary" && draft.sink.place.is_table) {
    draft.sink = {};
    draft.sink.place = HAUL_TRY(CopyPlace::OfSink(".", false));
  }
  const Project project(draft.ToFactory(), AllConnectors(), kTypedPlaces);
  const Definition pipeline =
      HAUL_TRY(project.factory.Find(Resource::kPipeline, CopyDraft::kName, ""));
  const Node activity = HAUL_TRY(pipeline.properties["activities"].Elements())[0];
  const Scope scope;
  const Node input = HAUL_TRY(activity["typeProperties"].Resolved(scope));
  cancellation_.Set(context_.cancellation);
  copy_ =
      HAUL_TRY(CopyDefinition::From(activity, input, project.With(scope, secrets_, cancellation_)));
  return {};
}

Result<> CopyDrafter::Select() {
  HAUL_TRY(Define());
  Source& source = copy_.source;
  const auto fail = [](const auto& /*file*/, const Error& error) -> Result<> {
    return Fail(error);
  };
  files_ = HAUL_TRY(SelectFiles(*source.store, source.selection, context_.cancellation, fail));
  files_ = HAUL_TRY(Within(StoreUrl::Shown(arguments_.source),
                           Unpack(source, std::move(files_), context_.cancellation, fail)));
  if (!files_.empty()) return {};
  return Fail({.fault = Fault::kNotFound,
               .code = "PathNotFound",
               .where = source.selection.Describe(*source.store),
               .message = "there is no such file"});
}

/// Without a format for the sink, both ends stay Binary.
Result<> CopyDrafter::ChooseFormats() {
  CopyPlace& sink = draft_.sink.place;
  const bool reads_table = draft_.source.place.is_table;
  std::optional<FileKind> sink_kind;
  if (arguments_.sink_format) {
    sink_kind = HAUL_TRY(FileKind::Named(Node(*arguments_.sink_format, "--to")));
  }
  if (!reads_table) HAUL_TRY(Select());
  if (!sink.is_table && !sink_kind) {
    sink_kind = HAUL_TRY(FindSinkKind());
    if (sink_kind->type.empty()) return {};
  }
  if (!reads_table) {
    const FileKind kind = HAUL_TRY(FindSourceKind());
    Assign(draft_.source, kind.ForReading());
    const bool has_several = !draft_.source.place.is_one_file || kind.is_archive;
    if (sink_kind && sink.is_one_file && has_several) {
      sink.store_settings["copyBehavior"] = "MergeFiles";
    }
  }
  if (sink_kind) Assign(draft_.sink, HAUL_TRY(sink_kind->ForWriting()));
  return {};
}

/// By its name. It has no type if the bytes are to stay as they are.
Result<FileKind> CopyDrafter::FindSinkKind() const {
  const CopyPlace& source = draft_.source.place;
  const bool is_one_file = draft_.sink.place.is_one_file;
  const std::string name = StoreUrl::Shown(arguments_.sink);
  FileKind kind = FileKind::Of(is_one_file ? name : "");
  if (!kind.type.empty()) return kind;
  const bool keeps_format =
      !is_one_file ||
      (source.is_one_file && ExtensionOf(name) == ExtensionOf(StoreUrl::Shown(arguments_.source)));
  if (keeps_format && !source.is_table && !arguments_.source_format && !given_mapping_.exists()) {
    return kind;
  }
  return Node({}, name).Invalid(
      "its name does not say what format to write",
      "Give it with --to, such as --to parquet. A folder's name ends in a slash.");
}

Result<FileKind> CopyDrafter::FindSourceKind() {
  if (arguments_.source_format) return FileKind::Named(Node(*arguments_.source_format, "--from"));
  FileKind kind = HAUL_TRY(FileKind::Among(files_));
  if (!draft_.source.place.is_one_file) HAUL_TRY(KeepOnly(kind.extension));
  if (!kind.type.empty()) return kind;
  Assign(draft_.source, kind.ForReading());
  HAUL_TRY(Select());
  std::erase_if(files_, [](const SourceFile& file) { return file.entry.path.contains("/._"); });
  const std::string inner = HAUL_TRY(FileKind::Among(files_)).extension;
  for (const SourceFile& file : files_) {
    if (FileKind::Of(file.relative_path).extension == inner) continue;
    return Node({}, file.relative_path)
        .Invalid(fmt::format("it is in an archive of {} files, and is none", inner),
                 "Unpack the archive, and copy from its folder.");
  }
  return FileKind::Of(inner + kind.extension);
}

/// A folder of data often holds other things too, such as `_SUCCESS`.
Result<> CopyDrafter::KeepOnly(const std::string& extension) {
  std::erase_if(files_, [&](const SourceFile& file) {
    return FileKind::Of(file.relative_path).extension == extension;
  });
  Json& selection = draft_.source.place.store_settings;
  const bool takes_all = selection.value("wildcardFileName", "*") == "*";
  if (takes_all) selection["wildcardFileName"] = '*' + extension;
  if (files_.empty()) return {};
  const std::string other = Quote(files_[0].relative_path);
  if (!takes_all) {
    return Node().Invalid(fmt::format("the pattern matches {} files, and {}", extension, other),
                          "Narrow it, or give the format of all with --from.");
  }
  choices_.emplace_back(fmt::format("the {} files only, and not {} such as {}", extension,
                                    Count(std::ssize(files_), "other"), other),
                        "--from");
  return {};
}

/// Else a second run of a merge would take in its own result.
Result<> CopyDrafter::CheckSinkIsNoSource() const {
  const Sink& sink = copy_.sink;
  const std::string target = sink.store->Describe(JoinPath(sink.folder, sink.file_name));
  const std::string extension =
      sink.format ? fmt::format("{}{}", sink.format->extension(), sink.compression.extension())
                  : "";
  const std::string top = copy_.source.store->Describe(copy_.source.selection.folder);
  for (const SourceFile& file : files_) {
    const std::string path = copy_.source.store->Describe(file.entry.path);
    const bool is_in_sink = path == JoinPath(target, file.relative_path) ||
                            (IsWithin(path, target) && !IsWithin(top, target));
    if (path == target || (is_in_sink && path.ends_with(extension))) {
      return Node({}, path).Invalid("it is both a source and the sink", "Name another sink.");
    }
  }
  return {};
}

/// Editors keep copies and locks beside a file, which would double its rows or pass for data.
Result<> CopyDrafter::CheckNoSourceIsHidden() const {
  if (!copy_.source.format || draft_.source.place.is_one_file) return {};
  for (const SourceFile& file : files_) {
    const std::string path = '/' + file.relative_path;
    if (!path.contains("/.") && !path.contains("/~$")) continue;
    return Node({}, copy_.source.store->Describe(file.entry.path))
        .Invalid(
            "it is hidden or a lock file, and so may be a copy of another",
            "Remove it, or choose the files with a pattern in quotes, such as 'FOLDER/sales*'.");
  }
  return {};
}

Result<> CopyDrafter::FindMapping(bool reads_all) {
  if (sniffed_) {
    // A table made from a wrong guess would stand in the way of the right one.
    HAUL_TRY(Infer(*sniffed_, reads_all || sink_table_.would_remain));
  } else if (arguments_.factory_folder && !files_.empty() && copy_.source.format &&
             !given_mapping_.exists()) {
    // The other formats bring their types, so only a saved factory needs to list them.
    HAUL_TRY(ListColumns());
  }
  MapPartitions();
  return {};
}

Result<> CopyDrafter::Infer(const infer::Sniffed& sniffed, bool reads_all) {
  if (!inference_) {
    const std::shared_ptr<Store> unpacked = copy_.source.store;
    HAUL_TRY(Define());
    copy_.source.store = unpacked;
    inference_ =
        HAUL_TRY(infer::Inference::From(copy_.source, files_, sniffed, arguments_.hints, context_));
  }
  // A watched sheet spells its cells without regard to the type or culture that a mapping asks for.
  if (reads_all || (sniffed.is_sheet && given_mapping_.exists())) {
    HAUL_TRY(inference_->ReadAll(context_));
  }
  guess_ = inference_->ToGuess();
  infer::Mapping mapping = HAUL_TRY(infer::Mapping::Of(*inference_, given_mapping_, Traits()));
  draft_.translator = std::move(mapping.translator);
  draft_.source.format_settings.erase("skipEmptyRows");
  if (inference_->typing().drops_empty_rows) draft_.source.format_settings["skipEmptyRows"] = true;
  choices_ = std::move(mapping.choices);
  return {};
}

Result<> CopyDrafter::ListColumns() {
  const Inventory inventory = HAUL_TRY(infer::InventoryOf(copy_.source, files_, context_));
  if (inventory.shapes.size() > 1) {
    choices_.emplace_back("no explicit mapping, as the files' columns differ", "--mapping");
    return {};
  }
  const bool has_documents = copy_.source.format->Projected({}) != nullptr;
  draft_.translator = infer::Mapping::Listing(inventory.shapes[0].schema, has_documents, Traits());
  return {};
}

infer::SinkTraits CopyDrafter::Traits() const {
  infer::SinkTraits traits = infer::SinkTraits::Of(draft_.sink.type);
  traits.text_columns = sink_table_.text_columns;
  return traits;
}

Project CopyDrafter::ToProject() const {
  Connectors connectors = AllConnectors();
  for (FormatConnector& format : connectors.formats) {
    if (guess_ && format.name == draft_.source.type) format = infer::Watched(format, guess_);
  }
  return {draft_.ToFactory(), std::move(connectors), kTypedPlaces};
}

}  // namespace haul
