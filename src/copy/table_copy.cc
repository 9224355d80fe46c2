#include "copy/table_copy.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "copy/row_source.h"
#include "copy/table_format.h"
#include "copy/warehouse/pool_load.h"
#include "database/load/table_load.h"

namespace haul {
namespace {

/// Their reasons wait in memory until the source is read again.
constexpr std::int64_t kMostRefusedRows = 1'000'000;

class TableCopy {
 public:
  TableCopy(CopyDefinition copy, const CopyContext& context, ResumeState& resume, CopyLog& log,
            CopyReport& report)
      : copy_(std::move(copy)),
        sink_(*copy_.sink.database),
        context_(context),
        resume_(resume),
        log_(log),
        report_(report) {}

  Result<> Run(std::vector<SourceFile> files) {
    report_.load_method = sink_.procedure ? "stored procedure" : LoadMethodOf(copy_);
    report_.verification.is_unsupported = copy_.verifies && sink_.procedure;
    TableLoad::Options options{.verifies = copy_.verifies && !sink_.procedure,
                               .may_be_repeat = Appends() && resume_.earlier_run_id()};
    if (copy_.tolerance.incompatible_rows)
      options.refuse = std::bind_front(&TableCopy::Refuse, this);
    if (copy_.warehousing) pool_.emplace(copy_, context_, log_, report_).Adjust(options);
    load_ = HAUL_TRY(TableLoad::Begin(sink_, options, context_.cancellation));
    const Result<> loaded = Load(std::move(files), options.verifies);
    for (const std::string& warning : load_->warnings()) report_.Warn(warning);
    load_.reset();
    if (pool_) pool_->CleanUp();
    report_.rows_read = total_.rows_read;
    return loaded;
  }

 private:
  /// And does no more, so that a table with the rows shows that all is done.
  [[nodiscard]] bool Appends() const {
    return !sink_.upsert && !sink_.procedure && sink_.scripts_after.empty();
  }

  Result<> Load(std::vector<SourceFile> files, bool verifies) {
    HAUL_TRY(pool_ ? SendThrough(*pool_, std::move(files)) : SendInBulk(std::move(files)));
    HAUL_TRY(load_->Apply());
    if (!refusals_.empty()) HAUL_TRY(LogRefusals());
    if (verifies) HAUL_TRY(Verify());
    HAUL_TRY(Commit());
    return Report();
  }

  Result<> SendInBulk(std::vector<SourceFile> files) {
    copy_.sink.format = TableFormat([this](const Schema& schema) -> Result<SqlColumns> {
      return columns_ = HAUL_TRY(load_->Prepare(schema));
    });
    Namer namer(copy_, context_.run.activity_run_id, files);
    plan_ = HAUL_TRY(PlanRows(std::move(files), copy_, context_, namer, log_, report_));
    return columns_.empty() ? Result<>() : SendRows();
  }

  Result<> SendThrough(warehouse::PoolLoad& pool, std::vector<SourceFile> files) {
    const warehouse::PoolLoad::Sent sent = HAUL_TRY(pool.Send(std::move(files), *load_, plan_));
    columns_ = sent.columns;
    total_ = sent.receipt;
    rows_sent_ = sent.rows;
    bytes_sent_ = sent.bytes;
    return {};
  }

  Result<> Read(const Pass& pass, const std::function<Result<>(const Part&)>& take) {
    return RunPass(
        pass, context_,
        [&](const Part& part) -> Result<> {
          for (const Rejects& rejects : part.rejects) {
            report_.rows_skipped += std::ssize(rejects.rows);
            HAUL_TRY(log_.RowsSkipped(plan_.inventory.inputs[rejects.input].file, rejects,
                                      pass.refusals != nullptr));
          }
          return take(part);
        },
        [&](const Unit& /*unit*/, const Input& input, const Error& error) {
          return log_.FileFailedCopy(input.file, error);
        });
  }

  Result<> SendRows() {
    Pass pass = SourcePass("copying", plan_, copy_);
    pass.encodes = true;
    return Read(pass, [&](const Part& part) -> Result<> {
      first_rows_.resize(part.unit + 1, rows_sent_);
      total_ += part.receipt;
      for (const Portion& portion : part.portions) {
        HAUL_TRY(load_->Add(portion.fragment.bytes[0]));
        rows_sent_ += portion.fragment.rows;
        bytes_sent_ += std::ssize(portion.fragment.bytes[0]);
      }
      return {};
    });
  }

  Result<> Refuse(std::int64_t row, const Error& why) {
    if (++rows_refused_ > kMostRefusedRows) {
      return Fail(BadData(why.code,
                          fmt::format("more than {} were refused. The last: {}",
                                      Count(kMostRefusedRows, "row"), why.message),
                          "To load rows that the table may have already, use an upsert."));
    }
    const auto unit = std::ranges::upper_bound(first_rows_, row) - 1;
    refusals_[static_cast<std::size_t>(unit - first_rows_.begin())][row - *unit] =
        BadData(why.code, why.message);
    return {};
  }

  /// Carrying each row's place and text along would cost more than reading the source again.
  Result<> LogRefusals() {
    Pass pass = SourcePass("finding refused rows", plan_, copy_);
    pass.refusals = &refusals_;
    return Read(pass, [](const Part& /*part*/) { return Result<>(); });
  }

  Result<> Verify() {
    Verification& verification = report_.verification;
    Result<Checksums> sums = load_->Verify();
    if (!sums && sums.error().fault != Fault::kInconsistent) return Fail(sums.error());
    verification.has_run = true;
    if (sums && total_.rows_read != sums->rows + report_.rows_skipped) {
      sums = Fail({.fault = Fault::kInconsistent,
                   .code = "DataConsistencyValidationFailed",
                   .where = sink_.Place(),
                   .message = fmt::format("{} were read, but {} written and {} skipped",
                                          Count(total_.rows_read, "row"), sums->rows,
                                          report_.rows_skipped)});
    }
    if (!sums) {
      verification.inconsistency = Verification::Inconsistency::kFound;
      return Fail(sums.error());
    }
    verification.rows = sums->rows;
    verification.checksum = sums->whole_rows;
    for (std::size_t i = 0; i < sums->columns.size(); ++i) {
      verification.column_checksums[load_->sums().schema()[i].name] = sums->columns[i];
    }
    for (const SqlColumn& column : columns_) {
      if (column.is_respelt) verification.unchecked_columns.push_back(column.name);
    }
    return {};
  }

  /// A run that ends between COMMIT and its answer cannot know what became of it. It leaves a note,
  /// and the next one looks for the rows.
  Result<> Commit() {
    HAUL_TRY(
        log_.Checkpoint());  // No row may be missing from the sink before it is kept elsewhere.
    if (HAUL_TRY(load_->IsRepeat())) {
      report_.Warn("An interrupted run had committed these rows, so they were not added again.");
      return {};
    }
    if (Appends()) report_.WarnIfUnresumable(resume_.NoteRunId(context_.run.activity_run_id));
    return load_->Commit();
  }

  Result<> Report() {
    report_.rows_copied = rows_sent_ - rows_refused_;
    report_.bytes_written = bytes_sent_;
    report_.table_figures = load_->figures();
    ReportOddities(total_, report_);
    const CopyLog::Times times = {.start = report_.start, .end = std::chrono::system_clock::now()};
    for (const Unit& unit : plan_.units) {
      HAUL_TRY(NoteCopied(unit, plan_, sink_.dataset.table.Plain(), times, log_, report_));
    }
    if (copy_.source.database) report_.bytes_read = total_.bytes_read;
    return {};
  }

  CopyDefinition copy_;
  const DatabaseSink& sink_;
  const CopyContext& context_;
  ResumeState& resume_;
  CopyLog& log_;
  CopyReport& report_;
  std::unique_ptr<TableLoad> load_;
  std::optional<warehouse::PoolLoad> pool_;
  SqlColumns columns_;
  Plan plan_;
  Receipt total_;
  std::vector<std::int64_t> first_rows_;  // For each unit so far, how many were sent before it.
  std::int64_t rows_sent_ = 0;
  std::int64_t bytes_sent_ = 0;
  std::int64_t rows_refused_ = 0;
  Refusals refusals_;
};

}  // namespace

Result<> CopyToTable(std::vector<SourceFile> files, CopyDefinition copy, const CopyContext& context,
                     ResumeState& resume, CopyLog& log, CopyReport& report) {
  return TableCopy(std::move(copy), context, resume, log, report).Run(std::move(files));
}

}  // namespace haul
