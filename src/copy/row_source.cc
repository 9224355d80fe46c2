#include "copy/row_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace haul {
namespace {

FileFailure Logged(CopyLog& log) {
  return [&log](const SourceFile& file, const Error& error) { return log.FileFailed(file, error); };
}

}  // namespace

Result<Inventory> InventoryOf(std::vector<SourceFile> files, const CopyDefinition& copy,
                              const CopyContext& context, CopyLog& log) {
  return TakeInventory(*copy.source.store, *copy.source.format, std::move(files), context,
                       Logged(log), {.makes_row_groups = copy.sink.format->has_row_groups()});
}

Result<Plan> PlanRows(std::vector<SourceFile> files, const CopyDefinition& copy,
                      const CopyContext& context, Namer& namer, CopyLog& log, CopyReport& report) {
  Inventory inventory = HAUL_TRY(InventoryOf(std::move(files), copy, context, log));
  return PlanRows(std::move(inventory), copy, context, namer, log, report);
}

Result<Plan> PlanRows(Inventory inventory, const CopyDefinition& copy, const CopyContext& context,
                      Namer& namer, CopyLog& log, CopyReport& report) {
  Plan plan = HAUL_TRY(PlanCopy(std::move(inventory), copy, context, namer, Logged(log)));
  for (const std::string& warning : plan.warnings) report.Warn(warning);
  report.parallel_copies = std::clamp(plan.units.size(), 1UZ, context.workers.size());
  return plan;
}

Pass SourcePass(std::string_view name, const Plan& plan, const CopyDefinition& copy) {
  return {.plan = plan,
          .store = *copy.source.store,
          .format = *copy.source.format,
          .name = name,
          .skips_bad_rows = copy.tolerance.incompatible_rows,
          .allows_truncation = copy.translator.allows_truncation,
          .dataset_folder = copy.source.dataset_folder,
          .waits = copy.source.database != nullptr};
}

Pass SurveyPass(const Plan& plan, const CopyDefinition& copy) {
  Pass pass = SourcePass("scanning", plan, copy);
  pass.observes = true;
  return pass;
}

Pass WritingPass(const Plan& plan, const CopyDefinition& copy) {
  Pass pass = SourcePass("copying", plan, copy);
  pass.encodes = true;
  pass.sums = copy.verifies;
  pass.max_rows_per_file = copy.sink.max_rows_per_file;
  return pass;
}

void ReportOddities(const Receipt& total, CopyReport& report) {
  const auto warn = [&](std::int64_t count, std::string_view noun, std::string_view what) {
    if (count > 0) report.Warn(fmt::format("{} {}", Count(count, noun), what));
  };
  const Oddities& oddities = total.oddities;
  warn(oddities.short_rows, "row", "had fewer fields than the first, and got NULL for the rest.");
  warn(oddities.blank_lines, "blank line",
       "did not count as NULL, although the file has one column.");
  warn(oddities.unprotected_values, "value",
       "went out with a bare delimiter or line break inside. Set the sink's quoteChar.");
  warn(oddities.empty_collections, "record",
       "gave no row, as the array of collectionReference was empty or missing.");
  warn(oddities.unsaved_results, "formula",
       "had no saved result, and gave NULL. Open the workbook in Excel, and save it.");
  for (const auto& [column, count] : total.truncated_values) {
    warn(count, "value",
         fmt::format("of the column {} lost something, as allowDataTruncation permits.",
                     Quote(column)));
  }
  report.short_rows = oddities.short_rows;
  report.empty_collections = oddities.empty_collections;
  report.truncated_values = total.truncated_values;
}

Result<> NoteCopied(const Unit& unit, const Plan& plan, const std::string& sink_path,
                    const CopyLog::Times& times, CopyLog& log, CopyReport& report) {
  if (unit.slice > 0) return {};
  for (const Input& input : plan.InputsOf(unit)) {
    ++report.files_read;
    report.bytes_read += input.file.entry.size;
    HAUL_TRY(log.FileCopied(input.file, sink_path, times));
  }
  return {};
}

}  // namespace haul
