#pragma once

// The source's side of a copy of rows, whether they go to files or to a table.

#include <string>
#include <string_view>
#include <vector>

#include "copy/copy_log.h"

namespace haul {

Result<Inventory> InventoryOf(std::vector<SourceFile> files, const CopyDefinition& copy,
                              const CopyContext& context, CopyLog& log);

Result<Plan> PlanRows(Inventory inventory, const CopyDefinition& copy, const CopyContext& context,
                      Namer& namer, CopyLog& log, CopyReport& report);
Result<Plan> PlanRows(std::vector<SourceFile> files, const CopyDefinition& copy,
                      const CopyContext& context, Namer& namer, CopyLog& log, CopyReport& report);

/// Reads and maps the source, and does no more until it is told to.
Pass SourcePass(std::string_view name, const Plan& plan, const CopyDefinition& copy);

/// A SourcePass() that counts rows and learns what the values need, and one that encodes them.
Pass SurveyPass(const Plan& plan, const CopyDefinition& copy);
Pass WritingPass(const Plan& plan, const CopyDefinition& copy);

void ReportOddities(const Receipt& total, CopyReport& report);

/// Counts and logs the files that start in a unit.
Result<> NoteCopied(const Unit& unit, const Plan& plan, const std::string& sink_path,
                    const CopyLog::Times& times, CopyLog& log, CopyReport& report);

}  // namespace haul
