#include "cli/run_command.h"

#include <fmt/format.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/junit.h"
#include "cli/task_command.h"
#include "factory/parameters.h"
#include "history/history.h"
#include "pipeline/check.h"
#include "pipeline/run.h"
#include "spark/spark.h"

namespace haul {
namespace {

/// The activity runs of the pipeline itself, as ADF's API would list them.
class JsonReport final : public Observer {
 public:
  void ActivityEnded(const ActivityRun& run) override {
    if (run.run->parent == nullptr) activity_runs.push_back(ToJson(run));
  }

  Json activity_runs = Json::array();
};

class Command {
 public:
  explicit Command(RunArguments arguments) : arguments_(std::move(arguments)) {}

  ExitStatus Run() {
    const Result<ExitStatus> status = CheckAndRun();
    if (!status) Refuse(status.error());
    const Result<> saved = arguments_.junit_file ? junit_.Save(*arguments_.junit_file) : Result<>();
    if (!saved) PrintNotice("haul: " + saved.error().Describe());
    return !saved && status == ExitStatus::kSucceeded ? ExitStatus::kFailed
                                                      : status.value_or(ExitStatus::kRefused);
  }

 private:
  Result<ExitStatus> CheckAndRun() {
    if (arguments_.earlier_id) HAUL_TRY(Recall(*arguments_.earlier_id));
    const Projects projects = HAUL_TRY(OpenProjects(arguments_.project));
    const auto [project, name] = HAUL_TRY(ChoosePipeline(projects, arguments_.pipeline));
    arguments_.pipeline = name;
    launch_.pipeline = HAUL_TRY(project->Find(name, ""));
    HAUL_TRY(ReadArguments());

    bool is_refused = false;
    for (const Problem& problem :
         CheckPipeline(*project, name, launch_.arguments, Blanks::kStay, secrets_).problems) {
      is_refused |= problem.stops_run();
      if (problem.stops_run()) Refuse(problem.error);
      if (problem.is_repeated_by_run || problem.kind != Problem::Kind::kWarning) continue;
      PrintNotice("warning: " + problem.error.Describe());
    }
    return is_refused ? ExitStatus::kRefused : Start(*project);
  }

  Result<> Recall(const std::string& id) {
    History& history = *HAUL_TRY(history_ = History::Open(StateFolder()));
    const History::StoredRun stored = HAUL_TRY(history.Find(id));
    const Json last = HAUL_TRY(history.LastOfGroup(stored)).run;
    const std::string status = last.value("status", "");
    if (status == StatusName(Status::kSucceeded) || IsUnfinished(last)) {
      return Node().Invalid(fmt::format(
          "the status of {} is {}, so there is nothing to go on from",
          last["runId"] == stored.run["runId"] ? "the run" : "its rerun " + last.value("runId", ""),
          status));
    }
    const bool is_live = arguments_.project.is_live;
    arguments_.project = ProjectArguments::FromJson(stored.start);
    arguments_.project.is_live |= is_live;
    arguments_.pipeline = stored.run.value("pipelineName", "");
    earlier_ = stored;
    launch_.secret_arguments = stored.SecretArguments();
    launch_.earlier = HAUL_TRY(history.ToGoOnFrom(stored));
    return {};
  }

  Result<> ReadArguments() {
    Json values = HAUL_TRY(ParseArguments(launch_.pipeline->parameters, arguments_.assignments));
    if (earlier_) values = HAUL_TRY(earlier_->ArgumentsUnder(std::move(values)));
    launch_.arguments = Node(std::move(values), "-p");
    return {};
  }

  /// Null unless it is asked for.
  [[nodiscard]] Result<std::unique_ptr<Cluster>> StartCluster() const {
    if (!arguments_.spark_master) return nullptr;
    return StartSpark({.master = *arguments_.spark_master,
                       .is_live = arguments_.project.is_live,
                       .name = "haul " + arguments_.pipeline,
                       .task_command = TaskCommandLine(arguments_.project, arguments_.pipeline),
                       .task_bytes = arguments_.task_bytes,
                       .log_file = StateFolder() / "spark.log"});
  }

  Result<ExitStatus> Start(const Project& project) {
    const std::unique_ptr<Cluster> cluster = HAUL_TRY(StartCluster());
    if (!arguments_.earlier_id) history_ = History::Open(StateFolder());
    Commons commons;
    RunOptions options{.commons = commons,
                       .secrets = secrets_,
                       .cancellation = cancellation_,
                       .state_folder = StateFolder(),
                       .repeatable = arguments_.repeatable,
                       .cluster = cluster.get()};
    std::optional<HistoryWriter> writer;
    if (history_)
      options.observers.push_back(&writer.emplace(**history_, arguments_.project.ToJson()));
    JsonReport report;
    if (arguments_.prints_json) options.observers.push_back(&report);
    if (arguments_.junit_file) options.observers.push_back(&junit_);
    std::optional<Console> console;
    options.observers.push_back(&console.emplace(!arguments_.prints_json));
    const PipelineRun run = HAUL_TRY(RunPipeline(project, launch_, options));
    console.reset();

    const Result<> kept = history_.and_then([&](auto& history) {
      return writer->first_failure().and_then([&] { return history->Prune(); });
    });
    if (!kept)
      PrintNotice("warning: The history lacks some of this run: " + kept.error().Describe());
    Json json = ToJson(run);
    json["activityRuns"] = std::move(report.activity_runs);
    PrintResult(arguments_.prints_json ? Dump(json, 2) : Summarise(run));
    if (!cancellation_.Check()) return ExitStatus::kCancelled;
    return run.status == Status::kSucceeded ? ExitStatus::kSucceeded : ExitStatus::kFailed;
  }

  void Refuse(Error error) {
    for (std::string* text : {&error.where, &error.message, &error.remedy})
      *text = secrets_.Redact(*text);
    PrintNotice("haul: " + error.code + ": " + error.Describe());
    junit_.AddRefusal(arguments_.pipeline, error);
  }

  const Cancellation cancellation_ = CancelOnSignals();
  RunArguments arguments_;
  Secrets secrets_;
  Result<std::shared_ptr<History>> history_;
  std::optional<History::StoredRun> earlier_;
  Launch launch_;
  JunitReport junit_;
};

}  // namespace

ExitStatus RunCommand(RunArguments arguments) { return Command(std::move(arguments)).Run(); }

}  // namespace haul
