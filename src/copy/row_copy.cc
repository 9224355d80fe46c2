#include "copy/row_copy.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "copy/cluster/row_tasks.h"
#include "copy/cluster/spread.h"
#include "copy/read_back.h"
#include "copy/row_source.h"

namespace haul {
namespace {

using Clock = std::chrono::system_clock;

class RowCopy {
 public:
  RowCopy(const CopyDefinition& copy, const CopyContext& context, ResumeState& resume, CopyLog& log,
          CopyReport& report, Spread* spread, std::span<const SourceFile> files)
      : copy_(copy),
        context_(context),
        resume_(resume),
        log_(log),
        report_(report),
        spread_(spread),
        namer_(copy, resume.earlier_run_id().value_or(context.run.activity_run_id), files) {}

  Result<> Run(std::vector<SourceFile> files) {
    plan_ = HAUL_TRY(PlanRows(std::move(files), copy_, context_, namer_, log_, report_));
    if (plan_.targets.empty()) return {};
    if (spread_ != nullptr && copy_.source.database) {
      HAUL_TRY(AddPartitionUnits(*spread_, copy_.source, plan_));
    }
    const std::unique_ptr<Staging> staging = HAUL_TRY(BeginStagingFor(copy_.sink, spread_));
    // Where a target's files end depends on how many rows its earlier units have.
    const bool needs_counts =
        copy_.sink.max_rows_per_file > 0 && plan_.units.size() > plan_.targets.size();
    if (needs_counts) HAUL_TRY(Survey());
    Result<std::vector<WrittenFile>> written = Write(*staging);
    if (!written && written.error().fault == Fault::kTooNarrow) {
      HAUL_TRY(Survey());
      written = Write(*staging);
    }
    Tally();
    if (!written) return Fail(written.error());
    std::vector<WrittenFile>& outputs = *written;
    report_.verification.is_unsupported = copy_.verifies && !copy_.sink.format->Reader();
    if (copy_.verifies && !report_.verification.is_unsupported) HAUL_TRY(Verify(outputs));
    return Publish(*staging, outputs);
  }

 private:
  struct Account {
    Receipt receipt;
    std::int64_t rows_skipped = 0;
    CopyLog::Times times;
  };

  /// Returns the files that others have written.
  Result<std::vector<WrittenFile>> Work(const Pass& pass, const TakePart& take,
                                        const UnitFailure& on_failure) {
    if (spread_ != nullptr) return SpreadPass(*spread_, pass, context_, take, on_failure);
    HAUL_TRY(RunPass(pass, context_, take, on_failure));
    return {};
  }

  /// Reads everything without writing, to count rows and learn what the values need.
  Result<> Survey() {
    std::vector<std::int64_t> rows(plan_.units.size());
    const auto take = [&](const Part& part) -> Result<> {
      rows[part.unit] += part.receipt.rows_kept;
      std::vector<Demands>& demands =
          plan_.tables[plan_.targets[plan_.units[part.unit].target].table].demands;
      for (std::size_t i = 0; i < part.demands.size(); ++i) demands[i] += part.demands[i];
      return {};
    };
    std::ignore =
        HAUL_TRY(Work(SurveyPass(plan_, copy_), take, std::bind_front(&RowCopy::Abandon, this)));
    for (std::size_t i = 1; i < rows.size(); ++i) {
      const Unit& before = plan_.units[i - 1];
      if (plan_.units[i].target == before.target) {
        plan_.units[i].rows_before = before.rows_before + rows[i - 1];
      }
    }
    return plan_.LayOut(copy_);
  }

  Result<std::vector<WrittenFile>> Write(Staging& staging) {
    accounts_.assign(plan_.targets.size(), {});
    rejected_.clear();
    TargetWriter writer(plan_, copy_.sink, namer_, staging,
                        copy_.verifies ? Reuse::kLater : Reuse::kNever);
    Clock::time_point time = Clock::now();
    const auto take = [&](Part& part) -> Result<> {
      const std::size_t target = plan_.units[part.unit].target;
      if (abandoned_.contains(target)) return {};
      Account& account = accounts_[target];
      if (account.times.start == Clock::time_point()) account.times.start = time;
      account.receipt += part.receipt;
      account.times.end = time = Clock::now();
      for (Rejects& rejects : part.rejects) HAUL_TRY(Skip(rejects, account));
      return part.is_written ? Result<>() : writer.Append(target, part.portions);
    };
    const auto on_failure = [&](const Unit& unit, const Input& input, const Error& error) {
      writer.Drop(unit.target);
      return Abandon(unit, input, error);
    };
    std::vector<WrittenFile> files = HAUL_TRY(Work(WritingPass(plan_, copy_), take, on_failure));
    DropAbandoned(files);
    files.append_range(HAUL_TRY(writer.Finish()) | std::views::as_rvalue);
    return files;
  }

  Result<> Skip(Rejects& rejects, Account& account) {
    account.rows_skipped += std::ssize(rejects.rows);
    // After a restart, the rows that were logged before come again.
    const std::size_t before =
        std::exchange(rejected_[rejects.input], rejected_[rejects.input] + rejects.rows.size());
    std::size_t& logged = logged_[rejects.input];
    if (logged >= before + rejects.rows.size()) return {};
    rejects.rows.erase(rejects.rows.begin(),
                       rejects.rows.begin() + static_cast<std::ptrdiff_t>(logged - before));
    logged += rejects.rows.size();
    return log_.RowsSkipped(plan_.inventory.inputs[rejects.input].file, rejects);
  }

  /// Goes on without a file, if the copy allows that. Its rows cannot be taken out of a merge.
  Result<> Abandon(const Unit& unit, const Input& input, const Error& error) {
    if (abandoned_.contains(unit.target)) return {};
    if (copy_.sink.behavior == CopyBehavior::kMergeFiles) {
      return log_.FileFailedCopy(input.file, error);
    }
    HAUL_TRY(log_.FileFailed(input.file, error));
    abandoned_.insert(unit.target);
    return {};
  }

  void DropAbandoned(std::vector<WrittenFile>& files) const {
    std::erase_if(files, [&](const WrittenFile& file) { return abandoned_.contains(file.target); });
  }

  Result<> Verify(std::vector<WrittenFile>& outputs) {
    std::vector<Result<>> verdicts = HAUL_TRY(ReadBack(outputs, plan_, copy_.sink, context_));
    Verification& verification = report_.verification;
    verification.has_run = true;
    std::vector<std::int64_t> rows_written(plan_.targets.size());
    for (const WrittenFile& file : outputs) rows_written[file.target] += file.checksums.rows;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const std::size_t target = outputs[i].target;
      if (verdicts[i]) {
        verdicts[i] = CheckCounts(accounts_[target], rows_written[target], outputs[i].staged.path);
      }
      if (verdicts[i]) continue;
      const Unit& unit = *std::ranges::lower_bound(plan_.units, target, {}, &Unit::target);
      HAUL_TRY(Abandon(unit, plan_.InputsOf(unit)[0], verdicts[i].error()));
    }
    DropAbandoned(outputs);
    for (const WrittenFile& file : outputs) {
      ++verification.files;
      verification.bytes += file.staged.hidden.size;
      verification.rows += file.checksums.rows;
      verification.checksum += file.checksums.whole_rows;
      const Schema& schema = plan_.tables[plan_.targets[file.target].table].schema;
      for (std::size_t i = 0; i < file.checksums.columns.size(); ++i) {
        verification.column_checksums[schema[i].name] += file.checksums.columns[i];
      }
    }
    Tally();
    return {};
  }

  [[nodiscard]] Result<> CheckCounts(const Account& account, std::int64_t rows_written,
                                     const std::string& path) const {
    if (account.receipt.rows_read == rows_written + account.rows_skipped) return {};
    return Fail(Mismatch(
        copy_.sink, path,
        fmt::format("{} were read, but {} written and {} skipped",
                    Count(account.receipt.rows_read, "row"), rows_written, account.rows_skipped)));
  }

  /// Sums up the reading of the files that are still part of the copy.
  void Tally() {
    total_ = {};
    report_.rows_skipped = 0;
    for (std::size_t target = 0; target < accounts_.size(); ++target) {
      if (abandoned_.contains(target)) continue;
      total_ += accounts_[target].receipt;
      report_.rows_skipped += accounts_[target].rows_skipped;
    }
    report_.bytes_read = total_.bytes_read;
    report_.rows_read = total_.rows_read;
  }

  Result<> Publish(Staging& staging, const std::vector<WrittenFile>& outputs) {
    std::vector<StagedFile> staged;
    std::ranges::transform(outputs, std::back_inserter(staged), &WrittenFile::staged);
    HAUL_TRY(context_.cancellation.Check());
    HAUL_TRY(
        log_.Checkpoint());  // No row may be missing from the sink before it is kept elsewhere.
    if (namer_.generates_names()) {
      report_.WarnIfUnresumable(resume_.NoteRunId(namer_.activity_run_id()));
    }
    HAUL_TRY(staging.Publish(staged));
    report_.files_written = std::ssize(staged);
    report_.rows_copied = total_.rows_kept;
    for (const StagedFile& file : staged) report_.bytes_written += file.hidden.size;
    ReportOddities(total_, report_);
    WarnOfLeftovers(outputs);
    report_.bytes_read = 0;  // As stored, where the receipts have them as decoded.
    for (const Unit& unit : plan_.units) {
      if (abandoned_.contains(unit.target)) continue;
      HAUL_TRY(NoteCopied(unit, plan_, namer_.Numbered(plan_.targets[unit.target].path, 0),
                          accounts_[unit.target].times, log_, report_));
    }
    if (copy_.source.database) report_.bytes_read = total_.bytes_read;
    return {};
  }

  /// A series that is shorter than an earlier run's leaves that one's last files, as in ADF.
  void WarnOfLeftovers(const std::vector<WrittenFile>& outputs) {
    if (copy_.sink.max_rows_per_file == 0) return;
    std::map<std::size_t, std::int64_t> files_of_target;
    for (const WrittenFile& file : outputs) ++files_of_target[file.target];
    for (const auto& [target, files] : files_of_target) {
      const std::string next = namer_.Numbered(plan_.targets[target].path, files);
      if (copy_.sink.store->Stat(next)) {
        report_.Warn(
            fmt::format("{} is not from this copy, and is still in the sink.", Quote(next)));
      }
    }
  }

  const CopyDefinition& copy_;
  const CopyContext& context_;
  ResumeState& resume_;
  CopyLog& log_;
  CopyReport& report_;
  Spread* spread_;
  Namer namer_;
  Plan plan_;
  std::vector<Account> accounts_;  // For each target.
  std::set<std::size_t> abandoned_;
  Receipt total_;
  std::map<std::size_t, std::size_t> rejected_;  // By input: its bad rows so far in this pass,
  std::map<std::size_t, std::size_t> logged_;    // and those that any pass has logged.
};

}  // namespace

Result<> CopyRows(std::vector<SourceFile> files, const CopyDefinition& copy,
                  const CopyContext& context, ResumeState& resume, CopyLog& log, CopyReport& report,
                  Spread* spread) {
  RowCopy row_copy(copy, context, resume, log, report, spread, files);
  return row_copy.Run(std::move(files));
}

}  // namespace haul
