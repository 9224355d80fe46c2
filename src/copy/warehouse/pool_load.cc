#include "copy/warehouse/pool_load.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "copy/row_source.h"
#include "copy/table_format.h"
#include "copy/warehouse/null_rules.h"
#include "copy/warehouse/poly_base.h"
#include "copy/warehouse/positions.h"
#include "copy/warehouse/rejecting_pass.h"
#include "copy/warehouse/staged_file.h"
#include "store/path.h"

namespace haul::warehouse {
namespace {

bool HasHiddenPart(std::string_view path) {
  return std::ranges::any_of(std::views::split(path, '/'), [](auto part) {
    return !part.empty() && (part.front() == '_' || part.front() == '.');
  });
}

}  // namespace

PoolLoad::PoolLoad(CopyDefinition& copy, const CopyContext& context, CopyLog& log,
                   CopyReport& report)
    : copy_(copy),
      route_(*copy.warehousing),
      context_(context),
      log_(log),
      report_(report),
      pool_(*copy.sink.database, context.secrets) {}

void PoolLoad::Adjust(TableLoad::Options& options) {
  options.refuse = nullptr;
  options.is_filled = route_.stage || route_.account;
  options.may_be_repeat &= route_.can_read_alike;
  // A pool does not say which rows it rejected, or what it loaded.
  must_know_rows_ = options.verifies || options.may_be_repeat ||
                    (route_.settings.rejects.allows_any() && route_.can_read_alike);
}

Result<PoolLoad::Sent> PoolLoad::Send(std::vector<SourceFile> files, TableLoad& load, Plan& plan) {
  const bool is_poly_base = route_.settings.method == Method::kPolyBase;
  copy_.sink.format = TableFormat([&, is_poly_base](const Schema& schema) -> Result<SqlColumns> {
    return sent_.columns = HAUL_TRY(load.Prepare(is_poly_base ? WithoutMaxTypes(schema) : schema));
  });
  plan = HAUL_TRY(MakePlan(std::move(files), load));
  if (sent_.columns.empty()) return sent_;
  if (is_poly_base) {
    HAUL_TRY(Within(copy_.sink.database->Place(),
                    CheckPolyBaseLimits(sent_.columns, load.table(), report_.warnings)));
  }
  HAUL_TRY(AddNullRules(sent_.columns, copy_, plan, report_.warnings));
  HAUL_TRY(route_.stage ? SendStaged(*route_.stage, plan, load) : SendDirect(plan, load));
  return sent_;
}

void PoolLoad::CleanUp() {
  for (const Result<>& cleaned : {pool_.CleanUp(), area_ ? area_->Clear() : Result<>()}) {
    if (!cleaned)
      report_.Warn("A later load must clean up after this one: " + cleaned.error().Describe());
  }
}

std::string PoolLoad::SourcePath() const {
  return JoinPath(copy_.source.selection.folder, copy_.source.selection.file_name);
}

/// COPY reads such a file if the path names it, and PolyBase never.
Result<std::vector<SourceFile>> PoolLoad::WithoutHidden(std::vector<SourceFile> files) {
  const Method method = route_.settings.method;
  const std::string named = SourcePath();
  std::vector<SourceFile> visible;
  for (SourceFile& file : files) {
    const std::string& path = file.entry.path;
    if (path == named ? method == Method::kCopy || !HasHiddenPart(NameOf(path))
                      : !HasHiddenPart(RelativeTo(path, named))) {
      visible.push_back(std::move(file));
      continue;
    }
    HAUL_TRY(log_.FileSkipped(
        file, {.fault = Fault::kInvalidName,
               .code = "HiddenFileSkipped",
               .where = copy_.source.store->Describe(path),
               .message = fmt::format(R"({} passes over names that begin with "_" or ".")",
                                      TitleOf(method))}));
  }
  return visible;
}

Result<Plan> PoolLoad::MakePlan(std::vector<SourceFile> files, TableLoad& load) {
  if (!route_.stage) files = HAUL_TRY(WithoutHidden(std::move(files)));
  Namer namer(copy_, context_.run.activity_run_id, files);
  Inventory inventory = HAUL_TRY(InventoryOf(std::move(files), copy_, context_, log_));
  if (!route_.stage) {
    const std::optional<SqlTable> table = HAUL_TRY(load.LookAtTable());
    std::vector<std::string> warnings;
    Translator& translator = copy_.translator;
    translator.mappings = HAUL_TRY(MapByPosition(inventory, table, copy_, warnings));
    translator.source_structure = translator.sink_structure = {};
    inventory.warnings.append_range(warnings);
  }
  // A rate of rejects needs each one's place among all rows, so no two files may share a unit.
  CopyContext planning = context_;
  if (route_.settings.rejects.is_percentage()) planning.slice_bytes = 0;
  return PlanRows(std::move(inventory), copy_, planning, namer, log_, report_);
}

Result<> PoolLoad::ReadSource(const Plan& plan, const Take& take) {
  return RunRejectingPass(plan, copy_, context_, log_, [&](const Part& part) -> Result<> {
    sent_.receipt += part.receipt;
    sent_.rows = sent_.receipt.rows_kept;
    report_.rows_skipped = sent_.receipt.rows_read - sent_.rows;
    for (const Portion& portion : part.portions) {
      HAUL_TRY(take(portion.fragment.bytes[0]));
      sent_.bytes += std::ssize(portion.fragment.bytes[0]);
    }
    return {};
  });
}

Result<> PoolLoad::SendDirect(const Plan& plan, TableLoad& load) {
  if (!route_.account) return ReadSource(plan, std::bind_front(&TableLoad::Add, &load));
  if (must_know_rows_) {
    HAUL_TRY(ReadSource(plan, [&](const Buffer& packed) -> Result<> {
      load.Expect(packed);
      return {};
    }));
  }
  ExternalLoad files{.settings = route_.settings,
                     .account = *route_.account,
                     .path = SourcePath(),
                     .format = route_.format,
                     .fields = LeadingShape(plan.inventory)->schema};
  files.is_folder = plan.inventory.inputs[0].file.entry.path != files.path;
  for (const auto& [column, mapping] : std::views::zip(sent_.columns, copy_.translator.mappings)) {
    files.feeds.emplace_back(column, mapping.source.ordinal - 1);
  }
  const std::int64_t rows = HAUL_TRY(pool_.Fill(load, std::move(files)));
  if (!must_know_rows_) sent_.receipt.rows_read = sent_.rows = rows;
  sent_.bytes = 0;
  for (const Input& input : plan.inventory.inputs) sent_.bytes += input.file.entry.size;
  return AccountFor(rows);
}

Result<> PoolLoad::SendStaged(const Warehousing::Stage& stage, const Plan& plan, TableLoad& load) {
  StagingArea& area = area_.emplace(*stage.store, *stage.cleaner, stage.folder);
  StagedFileWriter writer =
      HAUL_TRY(StagedFileWriter::Open(HAUL_TRY(area.Create()), sent_.columns));
  HAUL_TRY(ReadSource(plan, [&](const Buffer& packed) -> Result<> {
    for (const Batch& batch : load.Expect(packed)) HAUL_TRY(writer.Add(batch));
    return {};
  }));
  const Entry written = HAUL_TRY(writer.Close());
  HAUL_TRY(area.Publish(written));
  report_.staging_duration = std::chrono::system_clock::now() - report_.start;
  sent_.bytes = written.size;
  if (sent_.rows == 0) return {};
  if (!route_.account) {
    return AccountFor(
        HAUL_TRY(load.Fill(std::bind_front(LoadStagedFile, std::ref(*stage.store), area.path()))));
  }
  // Every row that is staged fits, and has its defaults.
  Settings strict = route_.settings;
  strict.rejects = {.setting = strict.rejects.setting};
  strict.defaults.clear();
  ExternalLoad file{.settings = strict,
                    .account = *route_.account,
                    .path = area.path(),
                    .fields = writer.fields()};
  for (const SqlColumn& column : sent_.columns) file.feeds.emplace_back(column, file.feeds.size());
  return AccountFor(HAUL_TRY(pool_.Fill(load, std::move(file))));
}

/// A pool may judge a row of the source otherwise than haul. It must take all that were staged.
Result<> PoolLoad::AccountFor(std::int64_t rows_loaded) {
  if (rows_loaded == sent_.rows) return {};
  const std::string difference = fmt::format("the pool loaded {}, and haul expected {}",
                                             Count(rows_loaded, "row"), sent_.rows);
  if (route_.stage) {
    return Fail({.fault = Fault::kInconsistent,
                 .code = "DataConsistencyValidationFailed",
                 .where = copy_.sink.database->Place(),
                 .message = difference});
  }
  report_.Warn(fmt::format("The log may name other rows than were rejected: {}.", difference));
  sent_.rows = rows_loaded;
  report_.rows_skipped = std::max(sent_.receipt.rows_read - rows_loaded, 0L);
  return {};
}

}  // namespace haul::warehouse
