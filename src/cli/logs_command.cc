#include "cli/logs_command.h"

#include "cli/row_printer.h"
#include "logs/log_query.h"
#include "logs/log_summary.h"
#include "store/local_store.h"

namespace haul {
namespace {

Result<> PrintLogs(const LogsArguments& arguments) {
  // From the root, as the folders above PATH may name the activity and its run.
  const std::string path = (std::filesystem::absolute(arguments.path) / "")
                               .lexically_normal()
                               .parent_path()
                               .relative_path()
                               .string();
  const LogFolder logs = HAUL_TRY(LogFolder::Open(OpenLocalStore("/"), path));
  RowPrinter printer(arguments.prints_json);
  if (arguments.query) {
    HAUL_TRY(
        QueryLogs(logs, *arguments.query, [&](const ResultRows& rows) { printer.Print(rows); }));
  } else {
    printer.Print(HAUL_TRY(SummariseLogs(logs)));
  }
  printer.Finish();
  return {};
}

}  // namespace

ExitStatus LogsCommand(const LogsArguments& arguments) { return Conclude(PrintLogs(arguments)); }

}  // namespace haul
