#include <malloc.h>

#include <CLI/CLI.hpp>

#include "cli/logs_command.h"
#include "cli/run_command.h"

namespace haul {
namespace {

/// Buffers are freed and taken again for every slice. Returning them to the system each time would
/// cost a page fault for each 4 KiB.
void KeepFreedMemory() {
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread has started.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  mallopt(M_TOP_PAD, 4 << 20);
  // NOLINTEND(concurrency-mt-unsafe)
}

CLI::App* AddRun(CLI::App& app, RunArguments& arguments) {
  CLI::App* run = app.add_subcommand("run", "Run a pipeline");
  run->add_option("FACTORY", arguments.factory,
                  "A git-mode folder, with pipeline/, dataset/ and linkedService/")
      ->required();
  run->add_option("PIPELINE", arguments.pipeline, "May be left out if the factory has only one");
  run->add_option("-p,--parameter", arguments.assignments, "Set a pipeline parameter")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  run->add_option("--local", arguments.local_folder,
                  "Stand DIR/<linked service>/<container> in for every store")
      ->type_name("DIR")
      ->check([](const std::string& folder) { return folder.empty() ? "it is empty" : ""; });
  run->add_flag("--json", arguments.prints_json, "Print the run as ADF's API would");
  run->footer("Example: haul run examples/orders Convert --local build/demo -p file=orders.csv");
  return run;
}

void AddLogs(CLI::App& app, LogsArguments& arguments) {
  CLI::App* logs = app.add_subcommand("logs", "Summarise or query copy logs");
  logs->add_option("PATH", arguments.path, "A log file, or a folder with logs anywhere below it")
      ->required();
  logs->add_option("--sql", arguments.query,
                   "Query the table \"logs\", or OPENROWSET(BULK ...) as in Synapse")
      ->type_name("QUERY");
  logs->add_flag("--json", arguments.prints_json, "Print an array of objects");
  logs->footer("Example: haul logs lake/logs --sql \"SELECT * FROM logs WHERE Level = 'Warning'\"");
}

ExitStatus Main(int argc, char** argv) {
  KeepFreedMemory();
  CLI::App app("Runs Azure Data Factory and Synapse pipelines from their unchanged JSON.", "haul");
  app.set_version_flag("--version", "haul " HAUL_VERSION);
  app.require_subcommand(1);
  RunArguments run;
  const CLI::App* run_command = AddRun(app, run);
  LogsArguments logs;
  AddLogs(app, logs);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::kSucceeded : ExitStatus::kRefused;
  }
  return run_command->parsed() ? RunCommand(run) : LogsCommand(logs);
}

}  // namespace
}  // namespace haul

int main(int argc, char** argv) {
  try {
    return static_cast<int>(haul::Main(argc, argv));
  } catch (const std::exception& exception) {
    haul::PrintNotice(std::string("haul: internal error: ") + exception.what());
    return static_cast<int>(haul::ExitStatus::kFailed);
  }
}
