#include <malloc.h>

#include <CLI/CLI.hpp>

#include <iostream>
#include <utility>

#include "base/worker_pool.h"
#include "cli/check_command.h"
#include "cli/copy_command.h"
#include "cli/eval_command.h"
#include "cli/logs_command.h"
#include "cli/run_command.h"
#include "cli/runs_command.h"
#include "cli/serve_command.h"
#include "cli/supports_command.h"
#include "cli/task_command.h"

namespace haul {
namespace {

/// Buffers are freed and taken again for every slice. Returning them to the system each time would
/// cost a page fault for each 4 KiB.
void KeepFreedMemory() {
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread has started.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  mallopt(M_TOP_PAD, 4 << 20);
  // Each arena keeps its own, and most threads of a remote copy only wait.
  mallopt(M_ARENA_MAX, static_cast<int>(2 * WorkerPool::AvailableCores()));
  // NOLINTEND(concurrency-mt-unsafe)
}

std::string IfEmpty(const std::string& path) { return path.empty() ? "it is empty" : ""; }

void AddParameters(CLI::App& command, std::vector<std::string>& assignments) {
  command.add_option("-p,--parameter", assignments, "Set a pipeline parameter")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

void AddLive(CLI::App& command, bool& is_live) {
  command.add_flag("--live", is_live, "Allow connections to hosts other than this machine");
}

void AddNow(CLI::App& command, std::optional<std::string>& now) {
  command.add_option("--now", now, "Fix the time that expressions see")->type_name("TIME");
}

void AddProject(CLI::App& command, ProjectArguments& project) {
  command
      .add_option("FACTORY", project.factory,
                  "A git-mode or Synapse workspace folder, or an ARM export")
      ->required();
  command.add_option("--bindings", project.bindings_file, "By default haul.json in the factory")
      ->type_name("FILE")
      ->check(IfEmpty);
  command
      .add_option("--local", project.local_folder,
                  "Stand DIR/<linked service>/<container> in for every store")
      ->type_name("DIR")
      ->check(IfEmpty);
  AddLive(command, project.is_live);
  AddNow(command, project.now);
}

void AddReports(CLI::App& command, RunArguments& arguments) {
  command.add_flag("--json", arguments.prints_json, "Print the run as ADF's API would");
  command.add_option("--junit", arguments.junit_file, "Report each activity as a test case")
      ->type_name("FILE")
      ->check(IfEmpty);
}

void AddSpark(CLI::App& command, RunArguments& arguments) {
  CLI::Option* spark =
      command
          .add_option("--spark", arguments.spark_master, "Spread copies over this Spark cluster")
          ->type_name("MASTER")
          ->check(IfEmpty);
  command.add_option("--task-size", arguments.task_bytes, "What each Spark task reads: 256MB")
      ->type_name("SIZE")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->check(CLI::PositiveNumber.description(""))
      ->needs(spark);
}

/// Adds a subcommand that, if it is chosen, sets `status` by calling `run` with its arguments.
template <typename Arguments, typename Run>
std::pair<CLI::App&, Arguments&> AddCommand(CLI::App& app, const std::string& name,
                                            const std::string& description, Run run,
                                            ExitStatus& status) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand(name, description);
  command->callback([arguments, run, &status] { status = run(*arguments); });
  return {*command, *arguments};
}

template <typename Value>
CLI::Option* AddChoice(CLI::App& command, const std::string& flag, std::optional<Value>& chosen,
                       const std::map<std::string, Value>& values, const std::string& description) {
  const auto choose = [&chosen, values](const std::string& name) { chosen = values.at(name); };
  return command.add_option_function<std::string>(flag, choose, description)
      ->check(CLI::IsMember(values));
}

/// Where an empty text is not the same as none.
void AddText(CLI::App& command, const std::string& flag, std::optional<std::string>& text,
             const std::string& description) {
  command.add_option_function<std::string>(
      flag, [&text](const std::string& given) { text = given; }, description);
}

void AddHints(CLI::App& copy, infer::Hints& hints) {
  copy.option_defaults()->group("Delimited text and workbooks");
  copy.add_option("--skip-rows", hints.title_rows, "The rows above the table, empty ones too")
      ->type_name("N")
      ->check(CLI::NonNegativeNumber.description(""));
  copy.add_flag("--header,!--no-header", hints.has_header,
                "Whether the first row names the columns");
  AddChoice(copy, "--decimal", hints.decimal_mark,
            {{"point", infer::DecimalMark::kPoint}, {"comma", infer::DecimalMark::kComma}},
            "The decimal mark");
  AddChoice(copy, "--date-order", hints.date_order,
            {{"dmy", infer::DateOrder::kDayFirst}, {"mdy", infer::DateOrder::kMonthFirst}},
            "Of dates that end in their year");
  copy.add_option("--null", hints.null_value, "What stands for NULL, as an empty field does");
  copy.add_flag("--text", hints.keeps_text, "Keep every column as text");

  copy.option_defaults()->group("Delimited text");
  copy.add_option("--delimiter", hints.delimiter, "Any text, or tab")
      ->transform(
          [](const std::string& text) { return text == "tab" || text == "\\t" ? "\t" : text; })
      ->check(IfEmpty);
  AddText(copy, "--quote", hints.quote, "By default \"; '' for none");
  AddText(copy, "--escape", hints.escape, "What stands before a quote inside quotes");
  copy.add_option("--encoding", hints.encoding, "Such as windows-1252; also for JSON and XML");
  copy.add_flag("--skip-empty-rows,!--keep-empty-rows", hints.skips_empty_rows, "Rows such as ,,");

  copy.option_defaults()->group("Workbooks");
  copy.add_option("--sheet", hints.sheet, "By default the first that has data")->check(IfEmpty);
  copy.add_option("--range", hints.range, "Such as B3, or B3:F20")->excludes("--skip-rows");
}

void AddCopy(CLI::App& app, ExitStatus& status) {
  auto [copy, arguments] = AddCommand<CopyArguments>(
      app, "copy", "Copy or convert files and tables, without any JSON", CopyCommand, status);
  copy.add_option("SOURCE", arguments.source, "A file, a folder, a pattern in quotes, or a URL")
      ->required()
      ->check(IfEmpty);
  copy.add_option("SINK", arguments.sink, "A file, in which all sources merge, a folder, or a URL")
      ->required()
      ->check(IfEmpty);
  copy.add_option("MORE")->group("")->check([](const std::string& /*path*/) {
    return "there is one SOURCE. Put a pattern in quotes, so that the shell leaves it whole.";
  });
  copy.add_flag("--verify", arguments.verifies, "Read the sink back, and compare checksums");
  copy.add_flag("--skip-bad-rows", arguments.skips_bad_rows, "Go on, and keep them in a log");
  copy.add_option("--mapping", arguments.mapping_file, "A Copy activity's translator, as JSON")
      ->type_name("FILE");
  copy.add_option("--emit", arguments.factory_folder, "Also save the copy as a factory")
      ->type_name("DIR")
      ->check(IfEmpty);
  copy.add_option("--from", arguments.source_format, "The source's extension, such as csv.gz")
      ->type_name("FORMAT");
  copy.add_option("--to", arguments.sink_format, "Likewise the sink's")->type_name("FORMAT");
  copy.add_option("--query", arguments.query, "Read this from a database, in place of a table")
      ->type_name("SQL")
      ->check(IfEmpty);
  CLI::Option* replace =
      copy.add_flag("--replace", arguments.replaces_rows, "Replace all the rows of a table");
  copy.add_option("--upsert", arguments.upsert_keys, "Update the rows that match in these columns")
      ->type_name("KEY,...")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(IfEmpty)
      ->excludes(replace);
  AddHints(copy, arguments.hints);
  copy.footer("Example: haul copy sales.xlsx sales.parquet --verify");
}

void AddRun(CLI::App& app, ExitStatus& status) {
  auto [run, arguments] =
      AddCommand<RunArguments>(app, "run", "Run a pipeline", RunCommand, status);
  AddProject(run, arguments.project);
  run.add_option("PIPELINE", arguments.pipeline, "May be left out if the factory has only one");
  AddParameters(run, arguments.assignments);
  AddReports(run, arguments);
  AddSpark(run, arguments);
  run.footer("Example: haul run examples/orders Convert --local build/demo -p file=orders.csv");
}

void AddCheck(CLI::App& app, ExitStatus& status) {
  auto [check, arguments] = AddCommand<CheckArguments>(
      app, "check", "Say what can run and what stops the rest, without connecting to anything",
      CheckCommand, status);
  AddProject(check, arguments.project);
  check.add_option("PIPELINE", arguments.pipeline,
                   "Only this one, and what it would read, write and delete");
  AddParameters(check, arguments.assignments);
  check.add_flag("--json", arguments.prints_json, "Print the report as JSON");
  check.footer("Example: haul check examples/orders Archive --local build/demo");
}

void AddEval(CLI::App& app, ExitStatus& status) {
  struct Arguments : EvalArguments {
    std::optional<std::string> now_text;
  };
  const auto run = [](Arguments& arguments) {
    if (!arguments.now_text) return EvalCommand(arguments);
    const Result<Instant> now = ParseInstant(*arguments.now_text);
    if (!now) return Conclude(Fail(now.error()));
    arguments.now = *now;
    return EvalCommand(arguments);
  };
  auto [eval, arguments] =
      AddCommand<Arguments>(app, "eval", "Print an expression's value as JSON", run, status);
  eval.add_option("EXPRESSION", arguments.expression)->required();
  AddParameters(eval, arguments.assignments);
  AddNow(eval, arguments.now_text);
  eval.footer("Example: haul eval \"@addDays(utcNow(), -1, 'yyyy/MM/dd')\" --now 2026-03-01");
}

void AddRuns(CLI::App& app, ExitStatus& status) {
  auto [runs, arguments] = AddCommand<RunsArguments>(
      app, "runs", "List the latest runs, or show one", RunsCommand, status);
  runs.add_option("RUN_ID", arguments.id, "Its start will do");
  runs.add_option("--last", arguments.most, "How many to list")
      ->capture_default_str()
      ->check(CLI::PositiveNumber);
  runs.add_flag("--json", arguments.prints_json, "Print as ADF's API would");
  runs.footer("Example: haul runs --last 5");
}

void AddRerun(CLI::App& app, ExitStatus& status) {
  auto [rerun, arguments] = AddCommand<RunArguments>(
      app, "rerun", "Go on from where a run failed or was interrupted", RunCommand, status);
  rerun.add_option("RUN_ID", arguments.earlier_id, "Its start will do")->required();
  AddParameters(rerun, arguments.assignments);
  rerun
      .add_option("--again", arguments.repeatable,
                  "Repeat this activity if its secret output is needed")
      ->type_name("ACTIVITY")
      ->allow_extra_args(false);
  AddLive(rerun, arguments.project.is_live);
  AddReports(rerun, arguments);
  AddSpark(rerun, arguments);
  rerun.footer("Example: haul rerun 3f2a");
}

void AddTask(CLI::App& app, ExitStatus& status) {
  auto [task, arguments] = AddCommand<TaskArguments>(
      app, "task", "Do one task of a copy, as Spark's executors ask", TaskCommand, status);
  task.group("");
  AddProject(task, arguments.project);
  task.add_option("PIPELINE", arguments.pipeline)->required();
  task.add_option("--threads", arguments.threads)->check(CLI::Range(1, 1024));
}

void AddServe(CLI::App& app, ExitStatus& status) {
  auto [serve, arguments] = AddCommand<ServeArguments>(
      app, "serve", "Serve ADF's run API and a monitor page, and run triggers", ServeCommand,
      status);
  AddProject(serve, arguments.project);
  Listening& listening = arguments.listening;
  serve.add_option("--host", listening.host, "The address to listen on")->capture_default_str();
  serve.add_option("--port", listening.port, "0 for any that is free")
      ->capture_default_str()
      ->check(CLI::Range(0, 65'535).description(""));
  serve.add_option("--name", listening.names, "Another host name by which clients come")
      ->type_name("HOST")
      ->allow_extra_args(false);
  CLI::Option* certificate =
      serve.add_option("--certificate", listening.certificate_file, "For TLS, as PEM");
  CLI::Option* key = serve.add_option("--key", listening.key_file, "Its private key");
  certificate->type_name("FILE")->needs(key);
  key->type_name("FILE")->needs(certificate);
  serve.add_option("--poll", arguments.poll_seconds, "How often event triggers list their stores")
      ->type_name("SECONDS")
      ->capture_default_str()
      ->check(CLI::Range(0.01, 86'400.0).description(""));
  serve.footer("Example: haul serve examples/orders --local build/demo");
}

void AddLogs(CLI::App& app, ExitStatus& status) {
  auto [logs, arguments] =
      AddCommand<LogsArguments>(app, "logs", "Summarise or query copy logs", LogsCommand, status);
  logs.add_option("PATH", arguments.path, "A log file, or a folder with logs anywhere below it")
      ->required();
  logs.add_option("--sql", arguments.query,
                  "Query the table \"logs\", or OPENROWSET(BULK ...) as in Synapse")
      ->type_name("QUERY");
  logs.add_flag("--json", arguments.prints_json, "Print an array of objects");
  logs.footer("Example: haul logs lake/logs --sql \"SELECT * FROM logs WHERE Level = 'Warning'\"");
}

/// The shells' completions ask this, so they know whatever the program does.
void AddWords(CLI::App& app, ExitStatus& status) {
  const auto list = [&app](const std::string& chosen) {
    for (const CLI::App* command : std::as_const(app).get_subcommands({})) {
      if (command->get_group().empty()) continue;
      if (chosen.empty()) std::cout << command->get_name() << '\n';
      if (command->get_name() != chosen) continue;
      for (const CLI::Option* option : command->get_options()) {
        for (const std::string& name : option->get_lnames()) std::cout << "--" << name << '\n';
      }
    }
    return ExitStatus::kSucceeded;
  };
  auto [words, chosen] =
      AddCommand<std::string>(app, "words", "List the commands, or one's options", list, status);
  words.group("")->add_option("COMMAND", chosen);
}

ExitStatus Main(int argc, char** argv) {
  KeepFreedMemory();
  CLI::App app("Runs Azure Data Factory and Synapse pipelines from their unchanged JSON.", "haul");
  app.set_version_flag("--version", "haul " HAUL_VERSION);
  app.require_subcommand(1);
  ExitStatus status = ExitStatus::kSucceeded;
  for (const auto add : {AddCopy, AddRun, AddCheck, AddEval, AddRuns, AddRerun, AddServe, AddLogs,
                         AddTask, AddWords})
    add(app, status);
  app.add_subcommand("supports", "List the activities, formats and stores, with their properties")
      ->callback(SupportsCommand);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::kSucceeded : ExitStatus::kRefused;
  }
  return status;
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
