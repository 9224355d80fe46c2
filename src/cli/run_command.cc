#include "cli/run_command.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/progress_bar.h"
#include "cli/summary.h"

namespace haul {
namespace {

Result<Pipeline> Prepare(const RunArguments& arguments, Secrets& secrets) {
  const Factory factory = HAUL_TRY(Factory::Load(arguments.factory));
  const std::vector<std::string> names = factory.Names(Resource::kPipeline);
  if (arguments.pipeline.empty() && names.size() > 1) {
    return Fail({.fault = Fault::kBadDefinition,
                 .code = "BadRequest",
                 .message = "name the pipeline to run",
                 .remedy = Suggest("", names)});
  }
  Bindings bindings{.factory_folder = factory.folder()};
  if (arguments.local_folder) {
    bindings.local_folder = std::filesystem::absolute(*arguments.local_folder).lexically_normal();
  }
  return Pipeline::Prepare(factory, arguments.pipeline.empty() ? names[0] : arguments.pipeline,
                           arguments.assignments, AllConnectors(), bindings, secrets);
}

}  // namespace

ExitStatus RunCommand(const RunArguments& arguments) {
  const Cancellation cancellation = CancelOnSignals();
  Secrets secrets;
  const Result<Pipeline> pipeline = Prepare(arguments, secrets);
  if (!pipeline) {
    PrintNotice(
        secrets.Redact("haul: " + pipeline.error().code + ": " + pipeline.error().Describe()));
    return ExitStatus::kRefused;
  }
  ProgressBar bar;
  const auto on_finished = [&](const ActivityRun& run) {
    bar.Clear();
    if (const std::string notices = NoticesOf(run); !notices.empty()) {
      PrintNotice(secrets.Redact(notices));
    }
    if (!arguments.prints_json) PrintResult(Summarise(run));
  };
  const PipelineRun run = RunPipeline(
      *pipeline,
      {.secrets = secrets,
       .cancellation = cancellation,
       .state_folder = StateFolder(),
       .on_progress = [&](const Activity& activity,
                          const Progress& progress) { bar.Show(activity.name, progress); },
       .on_finished = on_finished});
  PrintResult(arguments.prints_json ? Dump(RunToJson(*pipeline, run, secrets), 2)
                                    : Summarise(*pipeline, run));
  if (run.status == Status::kCancelled) return ExitStatus::kCancelled;
  return run.status == Status::kSucceeded ? ExitStatus::kSucceeded : ExitStatus::kFailed;
}

}  // namespace haul
