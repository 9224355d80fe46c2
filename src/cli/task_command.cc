#include "cli/task_command.h"

#include <poll.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <iostream>
#include <thread>

#include "copy/cluster/task.h"
#include "expr/content.h"
#include "pipeline/run.h"
#include "pipeline/system_values.h"

namespace haul {
namespace {

Result<std::string> ReadPart() {
  std::string line;
  std::optional<std::string> part =
      std::getline(std::cin, line) ? DecodeBase64(line) : std::nullopt;
  if (part) return *std::move(part);
  return Node().Invalid("its input is no task", "This command is for haul run --spark.");
}

void CancelAtEndOfInput() {
  std::thread([] {
    pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    poll(&input, 1, -1);
    kill(getpid(), SIGTERM);
  }).detach();
}

Result<> Work(const TaskArguments& arguments) {
  const Cancellation cancellation = CancelOnSignals();
  const std::string common = HAUL_TRY(ReadPart());
  const std::string own = HAUL_TRY(ReadPart());
  CancelAtEndOfInput();

  const Projects projects = HAUL_TRY(OpenProjects(arguments.project));
  const auto [project, name] = HAUL_TRY(ChoosePipeline(projects, arguments.pipeline));
  const PipelineRun no_run;
  const Scope scope =
      ScopeOf(*project, *HAUL_TRY(project->Find(name, "")), Json::object(), &no_run);
  Secrets secrets;
  AttemptCancellation attempt;
  attempt.Set(cancellation);
  WorkerPool workers(arguments.threads);
  WorkerPool io_workers(Commons::kIoThreadsPerCore * arguments.threads);
  const CopyContext context = {.workers = workers,
                               .io_workers = io_workers,
                               .secrets = secrets,
                               .cancellation = cancellation};
  const std::string answer =
      HAUL_TRY(RunTask(common, own, project->With(scope, secrets, attempt), context));
  PrintResult(EncodeBase64(answer));
  return {};
}

}  // namespace

std::vector<std::string> TaskCommandLine(const ProjectArguments& project,
                                         const std::string& pipeline) {
  const ProjectArguments absolute = ProjectArguments::FromJson(project.ToJson());
  std::error_code ignored;
  std::vector<std::string> words = {std::filesystem::read_symlink("/proc/self/exe", ignored),
                                    "task"};
  if (absolute.bindings_file) words.push_back("--bindings=" + *absolute.bindings_file);
  if (absolute.local_folder) words.push_back("--local=" + *absolute.local_folder);
  if (absolute.now) words.push_back("--now=" + *absolute.now);
  if (absolute.is_live) words.emplace_back("--live");
  words.insert(words.end(), {absolute.factory, pipeline});
  return words;
}

ExitStatus TaskCommand(const TaskArguments& arguments) { return Conclude(Work(arguments)); }

}  // namespace haul
