#include "flow/ends/source.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "copy/ends.h"
#include "database/read/source.h"
#include "flow/ends/dataset.h"
#include "store/path.h"

namespace haul::flow {
namespace {

// haul finds the form of JSON, and rows of several lines, by itself.
const Properties kOptions = {
    .used = {"wildcardPaths", "fileList", "modifiedAfter", "modifiedBefore", "partitionRootPath",
             "rowUrlColumn", "ignoreNoFilesFound", "purgeFiles", "moveFiles", "skipLines", "query",
             "procedureName", "inputs", "isolationLevel", "validationMode", "namespaces"},
    .cosmetic = {"useSchema", "documentForm", "multiLineRow", "maxColumns", "staged",
                 "partitionColumn", "resultSet"},
    .unsupported = {"enableCdc", "enableNativeCdc", "skipInitialLoad", "unquotedColumnNames",
                    "hasComments", "singleQuoted", "backslashEscape"}};

Json FileSettings(const Node& options, const std::string& format) {
  Json settings = {{"storeSettings",
                    {{"modifiedDatetimeStart", options["modifiedAfter"].json()},
                     {"modifiedDatetimeEnd", options["modifiedBefore"].json()}}}};
  if (options["skipLines"].IsSet()) {
    settings["formatSettings"]["skipLineCount"] = options["skipLines"].json();
  }
  if (EqualsIgnoringCase(format, "Xml")) {
    for (const char* key : {"validationMode", "namespaces"}) {
      settings["formatSettings"][key] = options[key].json();
    }
  }
  return settings;
}

Result<Json> TableSettings(const Node& options) {
  Json settings = {{"query", options["query"].json()}};
  if (const Node procedure = options["procedureName"]; procedure.IsSet()) {
    const haul::SqlName name{.schema = HAUL_TRY(options["schemaName"].TextOr("")),
                             .name = HAUL_TRY(procedure.RequiredText())};
    settings["sqlReaderStoredProcedureName"] =
        name.schema.empty() ? name.name : Dialect().Quoted(name);
    for (const std::string& key : KeysOf(options["inputs"].json())) {
      settings["storedProcedureParameters"][key]["value"] = options["inputs"][key].json();
    }
  }
  // The portal writes READ_UNCOMMITTED unasked. Rows that may be rolled back are never wanted.
  std::string level = HAUL_TRY(options["isolationLevel"].TextOr(""));
  std::erase(level, '_');
  if (!EqualsIgnoringCase(level, "none") && !EqualsIgnoringCase(level, "ReadUncommitted")) {
    settings["isolationLevel"] = level;
  }
  return settings;
}

Result<Node> CopySettings(const EndDataset& end, const Node& options) {
  using enum EndDataset::Holds;
  Json settings = Json::object();
  if (end.holds == kFiles) settings = FileSettings(options, end.end_type);
  if (end.holds == kTable) settings = HAUL_TRY(TableSettings(options));
  if (end.holds == kService) settings["query"] = options["query"].json();
  settings["type"] = end.end_type + "Source";
  return Node(std::move(settings), options.where());
}

Result<> ReadFileOptions(const Node& options, FlowSource& source) {
  const auto path_of = [&](const Node& node) {
    return PathOf(node).transform(
        [&](const std::string& path) { return JoinPath(source.container, path); });
  };
  const Node wildcards = options["wildcardPaths"];
  if (wildcards.is_unknown()) source.wildcards.push_back(HAUL_TRY(path_of(wildcards)));
  for (const Node& pattern : HAUL_TRY(wildcards.Elements())) {
    source.wildcards.push_back(HAUL_TRY(path_of(pattern)));
  }
  if (const Node root = options["partitionRootPath"]; root.exists()) {
    source.partition_root = HAUL_TRY(path_of(root));
  }
  if (const Node move = options["moveFiles"]; move.IsSet()) {
    std::vector<Node> paths = HAUL_TRY(move.Elements());
    if (move.is_unknown()) paths.assign(2, move);
    if (paths.size() != 2) return move.Invalid("it must be two folders: from, and to");
    source.move.emplace(HAUL_TRY(path_of(paths[0]))).to = HAUL_TRY(path_of(paths[1]));
  }
  source.purges = HAUL_TRY(options["purgeFiles"].BooleanOr(false));
  if (source.purges && source.move) {
    return options["purgeFiles"].Invalid("it cannot stand beside moveFiles");
  }
  source.has_file_list = HAUL_TRY(options["fileList"].BooleanOr(false));
  source.allows_no_files = HAUL_TRY(options["ignoreNoFilesFound"].BooleanOr(false));
  source.path_column = HAUL_TRY(options["rowUrlColumn"].TextOr(""));
  return {};
}

}  // namespace

Result<FlowSource> FlowSource::From(const EndDefinition& end, const Surroundings& surroundings) {
  const EndDataset found = HAUL_TRY(EndDataset::Of(end, surroundings));
  FlowSource read{.name = end.name, .container = found.container};
  Result<Source> source =
      ReadSource(found.dataset, HAUL_TRY(CopySettings(found, end.options)), surroundings);
  // A want of credentials must not hide what would stop the source with them.
  if (source || source.error().fault == Fault::kNeedsCredential) {
    HAUL_TRY(end.options.Check(kOptions + EndDataset::Options()));
  }
  read.source = HAUL_TRY(std::move(source));
  read.is_untyped = EqualsIgnoringCase(found.end_type, "DelimitedText") ||
                    EqualsIgnoringCase(found.end_type, "Excel");
  if (found.holds == EndDataset::Holds::kFiles) HAUL_TRY(ReadFileOptions(end.options, read));
  return read;
}

void FlowSource::AddTo(Footprint& footprint) const {
  std::vector<std::string> places;
  for (const std::string& pattern : wildcards) places.push_back(source.store->Describe(pattern));
  if (places.empty()) {
    Selection selection = source.selection;
    selection.recursive = false;
    places.push_back(selection.Describe(*source.store));
  }
  footprint.reads.append_range(places);
  if (purges || move) footprint.deletes.append_range(places);
  if (move) footprint.writes.push_back(source.store->Describe(JoinPath(move->to, "*")));
  if (source.database) footprint.warnings.append_range(source.database->Warnings());
}

}  // namespace haul::flow
