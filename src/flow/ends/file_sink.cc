// Writes a sink's files by a Copy's own steps, but publishes them only when it is told to.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "base/text.h"
#include "copy/row_source.h"
#include "copy/target_writer.h"
#include "flow/ends/dataset.h"
#include "flow/ends/file_names.h"
#include "store/path.h"

namespace haul::flow {
namespace {

// The portal leaves a table's options behind when a sink's dataset changes.
const Properties kOptions = {
    .used = {"truncate", "quoteAll"},
    .cosmetic = {"insertable", "updateable", "upsertable", "deletable", "keys", "documentForm",
                 "errorHandlingOption", "saveMode"},
    .unsupported = {"header"}};

/// For these a Copy has .NET's spelling, and a flow Java's.
bool IsSpeltOtherwise(const FlowType& type) {
  return type.is_floating() || type.is(FlowType::Kind::kBoolean) ||
         type.is(FlowType::Kind::kTimestamp);
}

Result<> Tolerating(Fault fault, const Error& error) {
  if (error.fault == fault) return {};
  return Fail(error);
}

class FileSink final : public FlowSink {
 public:
  FileSink(const SinkRows& rows, Sink sink, FileNames names)
      : rows_(rows), copy_{.sink = std::move(sink)}, names_(std::move(names)) {}

  Result<> ReadOptions(const EndDefinition& end, bool is_text) {
    is_text_ = is_text;
    Sink& sink = copy_.sink;
    empties_folder_ = HAUL_TRY(end.options["truncate"].BooleanOr(false));
    if (empties_folder_ && sink.folder.empty()) {
      return end.options["truncate"].Invalid("it would empty the whole store",
                                             "Give the sink a folder.");
    }
    if (!std::exchange(sink.file_name, "").empty() && !names_.is_named()) {
      warnings_.push_back(WarningOn(end, "sink",
                                    "ignores its dataset's fileName, as in ADF. To name its file, "
                                    "set partitionFileNames."));
    }
    return {};
  }

  void AddTo(Footprint& footprint) const override {
    const Store& store = *copy_.sink.store;
    if (empties_folder_) footprint.empties.push_back(store.Describe(copy_.sink.folder));
    footprint.writes.push_back(store.Describe(names_.Describe()));
    footprint.warnings.append_range(warnings_);
  }

  Result<> Compute(Engine& engine, Environment& environment) override {
    Collection collection{.columns = rows_.rows.columns};
    HAUL_TRY(names_.Divide(collection, environment));
    for (StreamColumn& column : collection.columns) {
      if (!is_text_ || !IsSpeltOtherwise(column.type)) continue;
      column.sql = HAUL_TRY(TextSql(column, environment));
      column.type = {};
    }
    spool_ = HAUL_TRY(collection.Run(rows_.rows, engine));
    if (collection.columns.empty()) return {};
    for (const std::string& path : HAUL_TRY(names_.CertainPaths(spool_->rows() > 0))) {
      HAUL_TRY(spool_->Add(path, {}));
    }
    return {};
  }

  Result<> Stage(const CopyContext& context) override {
    copy_.source = spool_->AsSource("its rows");
    const Namer namer(copy_, context.run.activity_run_id, {});
    const Plan plan = HAUL_TRY(MakePlan(context));
    if (plan.targets.empty()) return {};
    staging_ = HAUL_TRY(copy_.sink.store->BeginStaging(names_.root()));
    TargetWriter writer(plan, copy_.sink, namer, *staging_, Reuse::kNever);
    Pass pass = SourcePass("writing", plan, copy_);
    pass.encodes = true;
    Receipt total;
    HAUL_TRY(RunPass(
        pass, context,
        [&](const Part& part) {
          total += part.receipt;
          return writer.Append(plan.units[part.unit].target, part.portions);
        },
        [&](const Unit& /*unit*/, const Input& input, const Error& error) {
          return Fail(error.Within(copy_.sink.store->Describe(input.file.relative_path)));
        }));
    for (const WrittenFile& file : HAUL_TRY(writer.Finish())) staged_.push_back(file.staged);
    CopyReport odd;
    ReportOddities(total, odd);
    report.warnings = std::move(odd.warnings);
    rows_staged_ = total.rows_kept;
    copy_.source = {};
    spool_.reset();
    return {};
  }

  Result<> Publish(const CopyContext& context) override {
    // The old files go last, so that at no time are both old and new ones missing.
    const std::vector<SourceFile> old =
        empties_folder_ ? HAUL_TRY(OldFiles(context)) : std::vector<SourceFile>();
    HAUL_TRY(context.cancellation.Check());
    if (staging_) std::ignore = HAUL_TRY(std::exchange(staging_, nullptr)->Publish(staged_));
    report.rows_written = rows_staged_;
    report.files_written = std::ssize(staged_);
    return Remove(old);
  }

 private:
  Result<Plan> MakePlan(const CopyContext& context) {
    const Entry entry = HAUL_TRY(copy_.source.store->List(""))[0];
    Plan plan;
    plan.inventory = spool_->ByGroup(entry, context.slice_bytes);
    if (plan.inventory.inputs.empty()) return plan;
    HAUL_TRY(plan.Bind(copy_));
    for (std::size_t i = 0; i < plan.inventory.inputs.size(); ++i) {
      plan.targets.push_back({.path = plan.inventory.inputs[i].file.relative_path});
      plan.AddUnits(i, i, context.slice_bytes);
    }
    HAUL_TRY(plan.LayOut(copy_));
    return plan;
  }

  [[nodiscard]] Result<std::vector<SourceFile>> OldFiles(const CopyContext& context) const {
    Result<std::vector<SourceFile>> files =
        SelectFiles(*copy_.sink.store, {.folder = copy_.sink.folder, .follows_links = false},
                    context.cancellation, [](const std::string& /*path*/, const Error& error) {
                      return Tolerating(Fault::kNotFound, error);
                    });
    if (files) return files;
    HAUL_TRY(Tolerating(Fault::kNotFound, files.error()));
    return {};
  }

  Result<> Remove(const std::vector<SourceFile>& old) {
    Store& store = *copy_.sink.store;
    const auto written =
        staged_ | std::views::transform(&StagedFile::path) | std::ranges::to<std::set>();
    std::set<std::string, std::greater<>> folders;  // Each before its parent.
    for (const SourceFile& file : old) {
      const std::string& path = file.entry.path;
      // A store may take two spellings for one name.
      if (written.contains(path) ||
          (copy_.sink.ignores_case && store.Stat(path).value_or(Entry()) != file.entry)) {
        continue;
      }
      HAUL_TRY(store.Delete(path).or_else(std::bind_front(Tolerating, Fault::kNotFound)));
      for (std::string folder = ParentOf(path); folder.size() > copy_.sink.folder.size();
           folder = ParentOf(folder)) {
        folders.insert(folder);
      }
    }
    for (const std::string& folder : folders) std::ignore = store.DeleteFolder(folder);
    return {};
  }

  const SinkRows& rows_;
  CopyDefinition copy_;
  FileNames names_;
  bool is_text_ = false;
  bool empties_folder_ = false;
  std::vector<std::string> warnings_;

  std::shared_ptr<RowSpool> spool_;
  std::unique_ptr<Staging> staging_;
  std::vector<StagedFile> staged_;
  std::int64_t rows_staged_ = 0;
};

}  // namespace

Result<std::unique_ptr<FlowSink>> NewFileSink(const SinkRequest& request, EndDataset dataset) {
  const Node& options = request.end.options;
  const bool is_text = EqualsIgnoringCase(dataset.end_type, "DelimitedText");
  Json settings = Json::object();
  // Where a flow's defaults are Spark's, and not a Copy's.
  if (is_text) {
    dataset.Default("rowDelimiter", "\n");
    settings["formatSettings"] = {{"quoteAllText", HAUL_TRY(options["quoteAll"].BooleanOr(false))},
                                  {"fileExtension", ".csv"}};
  } else if (EqualsIgnoringCase(dataset.end_type, "Json")) {
    dataset.Default("encodingName", "UTF-8 without BOM");
  }
  Sink files = HAUL_TRY(request.CopySink(dataset, settings, kOptions + FileNames::Options()));
  FileNames names = HAUL_TRY(FileNames::From(request, files, dataset.container));
  auto sink = std::make_unique<FileSink>(request.rows, std::move(files), std::move(names));
  HAUL_TRY(sink->ReadOptions(request.end, is_text));
  return sink;
}

}  // namespace haul::flow
