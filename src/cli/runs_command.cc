#include "cli/runs_command.h"

#include <fmt/format.h>

#include "base/text.h"
#include "cli/live_tree.h"
#include "cli/row_printer.h"
#include "factory/node.h"
#include "history/history.h"

namespace haul {
namespace {

std::string TextOf(const Node& node) { return ToText(node.json()); }

std::string StartOf(const Node& time) { return TextOf(time).substr(0, 19) + 'Z'; }

std::string DurationOf(const Node& record) {
  const Json milliseconds = record["durationInMs"].json();
  return milliseconds.is_number()
             ? Elapsed(std::chrono::milliseconds(milliseconds.get<std::int64_t>()))
             : "";
}

/// An activity's error, or else what is special about it.
std::string RemarkOn(const Node& activity) {
  if (activity["error"].exists()) return TextOf(activity["error"]["message"]);
  if (activity["haul"]["reused"].exists()) return "taken from the earlier run";
  if (activity["haul"]["standIn"].exists()) return "by a stand-in";
  const Node child = activity["output"]["pipelineRunId"];
  return child.exists() ? "run " + TextOf(child) : "";
}

void PrintTable(std::vector<std::string> columns, const std::vector<Json>& records,
                const std::function<std::vector<std::string>(const Node&)>& cells_of) {
  ResultRows table{.columns = std::move(columns)};
  for (const Json& record : records) {
    for (std::string& cell : table.rows.emplace_back(cells_of(Node(record, "")))) cell = Dump(cell);
  }
  RowPrinter(false).Print(table);
}

Result<> PrintRun(History& history, const std::string& id, bool prints_json) {
  History::StoredRun stored = HAUL_TRY(history.Find(id));
  const std::vector<Json> activities = HAUL_TRY(history.ActivitiesOf(stored));
  if (prints_json) {
    stored.run["activityRuns"] = activities;
    PrintResult(Dump(stored.run, 2));
    return {};
  }
  const Node run(stored.run, "");
  PrintResult(fmt::format("Pipeline {}: {}. Run {}, started {}.",
                          Quote(TextOf(run["pipelineName"])), TextOf(run["status"]),
                          TextOf(run["runId"]), StartOf(run["runStart"])));
  if (run["parameters"].IsSet()) PrintResult("Parameters: " + TextOf(run["parameters"]));
  PrintTable({"Activity", "Type", "Status", "Duration", ""}, activities, [](const Node& activity) {
    const std::string iteration = TextOf(activity["haul"]["iteration"]);
    return std::vector{
        (iteration.empty() ? "" : iteration + '/') + TextOf(activity["activityName"]),
        TextOf(activity["activityType"]), TextOf(activity["status"]), DurationOf(activity),
        RemarkOn(activity)};
  });
  return {};
}

Result<> PrintRuns(const RunsArguments& arguments) {
  const std::shared_ptr<History> history = HAUL_TRY(History::Open(StateFolder()));
  if (arguments.id) return PrintRun(*history, *arguments.id, arguments.prints_json);
  const std::vector<Json> runs = HAUL_TRY(history->Latest(arguments.most));
  if (arguments.prints_json) {
    PrintResult(Dump(runs, 2));
    return {};
  }
  PrintTable({"Run", "Pipeline", "Status", "Started", "Duration"}, runs, [](const Node& run) {
    return std::vector{TextOf(run["runId"]), TextOf(run["pipelineName"]), TextOf(run["status"]),
                       StartOf(run["runStart"]), DurationOf(run)};
  });
  return {};
}

}  // namespace

ExitStatus RunsCommand(const RunsArguments& arguments) { return Conclude(PrintRuns(arguments)); }

}  // namespace haul
