#include "copy/definition.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>
#include <ranges>

#include "copy/database_ends.h"
#include "copy/ends.h"
#include "copy/projection.h"
#include "copy/warehouse/warehousing.h"
#include "factory/legacy.h"

namespace haul {
namespace {

const Properties kSkipErrorFile = {
    .used = {"fileMissing", "fileForbidden", "invalidFileName", "dataInconsistency"},
    .unsupported = {"allErrorFile"}};
const Properties kLogPlace = {.used = {"linkedServiceName", "path"}};
const Properties kLogLevel = {.used = {"logLevel", "enableReliableLogging"}};

Result<LogSettings> ReadLogSettings(const Node& copy, const Surroundings& surroundings) {
  LogSettings log;
  if (const Node redirect = copy["redirectIncompatibleRowSettings"]; redirect.IsSet()) {
    HAUL_TRY(redirect.Check(kLogPlace));
    log.redirect = HAUL_TRY(ReadLogPlace(redirect, surroundings));
  }
  Node place = copy["logStorageSettings"];
  Node level = place;
  if (const Node settings = copy["logSettings"]; settings.IsSet()) {
    HAUL_TRY(settings.Check(
        {.used = {"enableCopyActivityLog", "copyActivityLogSettings", "logLocationSettings"}}));
    if (!HAUL_TRY(settings["enableCopyActivityLog"].BooleanOr(false))) return log;
    place = HAUL_TRY(settings["logLocationSettings"].RequiredObject());
    level = settings["copyActivityLogSettings"];
    HAUL_TRY(place.Check(kLogPlace));
    HAUL_TRY(level.Check(kLogLevel));
  } else if (place.IsSet()) {
    HAUL_TRY(place.Check(kLogPlace + kLogLevel));
  } else {
    return log;
  }
  log.place = HAUL_TRY(ReadLogPlace(place, surroundings));
  log.logs_copied_files = HAUL_TRY(level["logLevel"].Choice({"Warning", "Info"})) == 1;
  log.is_reliable = HAUL_TRY(level["enableReliableLogging"].BooleanOr(false));
  return log;
}

Result<Tolerance> ReadTolerance(const Node& copy, const CopyDefinition& definition) {
  const Node files = copy["skipErrorFile"];
  HAUL_TRY(files.Check(kSkipErrorFile));
  Tolerance tolerance;
  tolerance.incompatible_rows = HAUL_TRY(copy["enableSkipIncompatibleRow"].BooleanOr(false));
  tolerance.missing_files = HAUL_TRY(files["fileMissing"].BooleanOr(files.exists()));
  tolerance.forbidden_files = HAUL_TRY(files["fileForbidden"].BooleanOr(false));
  tolerance.invalid_names = HAUL_TRY(files["invalidFileName"].BooleanOr(false));
  tolerance.inconsistent_files = HAUL_TRY(files["dataInconsistency"].BooleanOr(false));
  if (tolerance.inconsistent_files && !definition.verifies) {
    return files["dataInconsistency"].Invalid(
        "it needs verification", "Set validateDataConsistency to true.",
        "SkipInconsistencyDataNotSupportedForNonDirectBinaryCopy");
  }
  if (definition.source.selection.is_one_file()) {
    tolerance.missing_files = tolerance.forbidden_files = false;
  }
  return tolerance;
}

/// The setting that makes a copy read rows, if it has one.
std::optional<Node> NeedForRows(const CopyDefinition& copy) {
  const Node source = copy.input["source"];
  if (!copy.translator.mappings.empty() || !copy.translator.sink_structure.empty()) {
    return copy.input["translator"];
  }
  if (!copy.source.additional_columns.empty()) return source["additionalColumns"];
  if (copy.source.selection.partition_root) {
    return source["storeSettings"]["enablePartitionDiscovery"];
  }
  if (copy.sink.behavior == CopyBehavior::kMergeFiles) {
    return copy.input["sink"]["storeSettings"]["copyBehavior"];
  }
  if (copy.sink.max_rows_per_file > 0) {
    return copy.input["sink"]["formatSettings"]["maxRowsPerFile"];
  }
  return std::nullopt;
}

Result<bool> IsAsIs(const CopyDefinition& copy) {
  const std::optional<Node> need = NeedForRows(copy);
  if (copy.source.format && copy.sink.format) {
    const std::shared_ptr<const ReadFormat> written = copy.sink.format->Reader();
    return !need && !copy.tolerance.incompatible_rows && written &&
           copy.source.format->Signature() == written->Signature();
  }
  if (copy.source.format || copy.sink.format) {
    return copy.input["sink"]["type"].Invalid("a Binary dataset pairs only with another");
  }
  if (need) return need->Invalid("this needs rows, and Binary datasets have none");
  return true;
}

Result<> ReadPreserve(const Dataset& from, const Dataset& to, const Surroundings& surroundings,
                      CopyDefinition& copy) {
  const Node preserve = copy.input["preserve"];
  KeptPermissions& kept = copy.permissions;
  const std::array flags = {&copy.preserves_attributes, &kept.acl, &kept.owner, &kept.group};
  for (const Node& kind : HAUL_TRY(preserve.Elements())) {
    if (!copy.is_as_is)
      return preserve.Invalid("only a binary or as-is copy can preserve anything");
    *flags.at(HAUL_TRY(kind.Choice({"Attributes", "ACL", "Owner", "Group"}))) = true;
  }
  if (!kept.acl && !kept.owner && !kept.group) return {};
  if (copy.source.compression.is_archive() || copy.sink.compression.is_archive()) {
    return preserve.Invalid("the files in an archive have no ACL, owner or group");
  }
  const auto bind = [&](const Dataset& dataset, const char* end) {
    return BindPermissions(dataset.service, surroundings.connectors.stores, surroundings,
                           {.settings = copy.input[end]});
  };
  kept.from = HAUL_TRY(bind(from, "source"));
  kept.to = HAUL_TRY(bind(to, "sink"));
  if (kept.from && kept.to) return {};
  kept = {};
  if (!surroundings.scope.is_rehearsal) {
    copy.warnings.emplace_back("No ACL, owner or group is kept, as a stand-in store has none.");
  }
  return {};
}

Result<> CheckRowCopy(CopyDefinition& copy) {
  if (std::ranges::contains(copy.sink.attributes.metadata | std::views::values, kLastModified)) {
    return copy.input["sink"]["storeSettings"]["metadata"].Invalid(
        fmt::format("only a binary or as-is copy has a {}", kLastModified));
  }
  if (copy.source.deletes_files) {
    return copy.input["source"]["storeSettings"]["deleteFilesAfterCompletion"].Invalid(
        "only a binary or as-is copy can delete its source", {},
        "DeleteFilesAfterCompletionNotSupportedForNonDirectBinaryCopy");
  }
  std::ranges::move(copy.sink.format->Warnings(), std::back_inserter(copy.warnings));
  if (copy.input["skipErrorFile"].IsSet()) {
    copy.warnings.emplace_back("ADF takes skipErrorFile only in a binary copy.");
  }
  return {};
}

}  // namespace

Properties CopyProperties() {
  return {.used = {"source", "sink", "translator", "validateDataConsistency",
                   "enableSkipIncompatibleRow", "redirectIncompatibleRowSettings", "skipErrorFile",
                   "logSettings", "logStorageSettings", "parallelCopies", "preserve",
                   "enableStaging", "stagingSettings"},
          .cosmetic = {"dataIntegrationUnits", "cloudDataMovementUnits"},
          .unsupported = {"preserveRules"}};
}

bool Tolerance::SkipsFile(const Error& error) const {
  return (error.fault == Fault::kNotFound && missing_files) ||
         (error.fault == Fault::kDenied && forbidden_files) ||
         (error.fault == Fault::kInvalidName && invalid_names) ||
         (error.fault == Fault::kInconsistent && inconsistent_files);
}

Result<Dataset> OnlyDataset(const Node& list, const Surroundings& surroundings) {
  const std::vector<Node> references =
      HAUL_TRY(HAUL_TRY(list.Resolved(surroundings.scope)).Elements());
  if (references.size() != 1) return list.Invalid("it must name exactly one dataset");
  return FollowDataset(surroundings.factory, references[0], surroundings.scope,
                       surroundings.secrets);
}

Result<CopyDefinition> CopyDefinition::From(const Node& activity, const Node& input,
                                            const Surroundings& surroundings) {
  std::ignore = HAUL_TRY(input.RequiredObject());
  Dataset from = HAUL_TRY(OnlyDataset(activity["inputs"], surroundings));
  Dataset to = HAUL_TRY(OnlyDataset(activity["outputs"], surroundings));
  return CopyBetween(std::move(from), std::move(to), input, surroundings);
}

Result<CopyDefinition> CopyBetween(Dataset from, Dataset to, const Node& input,
                                   const Surroundings& surroundings) {
  CopyDefinition copy{.input = input};
  const bool needs_rows = !HoldsBytes(from) || !HoldsBytes(to);
  from = HAUL_TRY(Modernised(from, needs_rows));
  to = HAUL_TRY(Modernised(to, needs_rows));
  copy.source = HAUL_TRY(ReadSource(from, input["source"], surroundings));
  copy.sink = HAUL_TRY(ReadSink(to, input["sink"], surroundings));
  if (!copy.source.has_names) copy.sink.behavior = CopyBehavior::kMergeFiles;
  if (copy.sink.max_rows_per_file > 0 && !copy.sink.file_name.empty()) {
    copy.sink.max_rows_per_file = 0;
    copy.warnings.emplace_back(
        "maxRowsPerFile has no effect, as the sink's dataset has a fileName.");
  }
  copy.translator = HAUL_TRY(Translator::From(input["translator"], from.structure, to.structure));
  copy.verifies = HAUL_TRY(input["validateDataConsistency"].BooleanOr(false));
  copy.tolerance = HAUL_TRY(ReadTolerance(input, copy));
  copy.log = HAUL_TRY(ReadLogSettings(input, surroundings));
  if (const std::int64_t most = HAUL_TRY(input["parallelCopies"].IntegerOr(0, 0)); most > 0) {
    copy.most_files_at_once = static_cast<std::size_t>(most);
  }
  copy.warnings.append_range(DatabaseWarnings(copy));
  copy.is_as_is = HAUL_TRY(IsAsIs(copy));
  if (!copy.is_as_is) {
    HAUL_TRY(CheckRowCopy(copy));
    HAUL_TRY(Project(copy));
    if (LoadsPool(copy)) HAUL_TRY(ChoosePoolRoute(from, surroundings, copy));
  } else if (copy.source.compression.IsSameKind(copy.sink.compression)) {
    copy.source.compression = copy.sink.compression = {};
  }
  HAUL_TRY(ReadPreserve(from, to, surroundings, copy));
  copy.fingerprint =
      Dump({copy.source.store->Describe(""), copy.sink.store->Describe(""),
            from.type_properties.json(), to.type_properties.json(), input["source"].json(),
            input["sink"].json(), input["translator"].json(), copy.verifies});
  return copy;
}

}  // namespace haul
