#include "cli/copy_command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "cli/console.h"
#include "cli/copy_drafter.h"
#include "pipeline/run.h"

namespace haul {
namespace {

/// The engine's advice names ADF's settings.
constexpr auto kFlags = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"columnDelimiter", "--delimiter"},
    {"quoteChar", "--quote"},
    {"escapeChar", "--escape"},
    {"encodingName", "--encoding"},
    {"nullValue", "--null"},
    {"skipLineCount", "--skip-rows"},
    {"firstRowAsHeader", "--no-header"},
    {"sheetName", "--sheet"},
    {"dataset's range", "--range"},
    {"dataset's type", "--from"},
    {"enableSkipIncompatibleRow", "--skip-bad-rows"},
    {"translator.", "--mapping"},
    {"upsertSettings", "--upsert"},
});

void PrintWithFlags(const std::string& message) {
  std::vector<std::string_view> flags;
  for (const auto& [setting, flag] : kFlags) {
    if (message.contains(setting)) flags.push_back(flag);
  }
  PrintNotice(message);
  if (!flags.empty()) PrintNotice(fmt::format("In haul copy, see {}.", fmt::join(flags, " and ")));
}

/// Shows the copy's progress, and keeps how it ended.
class Onlooker final : public Observer {
 public:
  explicit Onlooker(ActivityRun& ended) : ended_(ended) {}

  void ActivityStarted(const ActivityRun& run) override { console_.ActivityStarted(run); }
  void Progressed(const ActivityRun& run, const Progress& progress) override {
    console_.Progressed(run, progress);
  }
  void ActivityEnded(const ActivityRun& run) override { ended_ = run; }

 private:
  ActivityRun& ended_;
  Console console_{false};
};

class Command {
 public:
  explicit Command(const CopyArguments& arguments) : arguments_(arguments) {}

  ExitStatus Run() {
    const Result<ExitStatus> status = DraftAndCopy();
    if (status) return *status;
    const Fault fault = status.error().fault;
    if (fault == Fault::kCancelled) return ExitStatus::kCancelled;
    PrintWithFlags("haul: " + secrets_.Redact(status.error().Describe()));
    const bool is_refusal = fault == Fault::kBadDefinition || fault == Fault::kUnsupported ||
                            fault == Fault::kNeedsCredential;
    return is_refusal ? ExitStatus::kRefused : ExitStatus::kFailed;
  }

 private:
  Result<ExitStatus> DraftAndCopy() {
    if (arguments_.factory_folder) HAUL_TRY(CopyDraft::CheckFolder(*arguments_.factory_folder));
    HAUL_TRY(drafter_.FindLayout());
    PrintChoices();
    ActivityRun run = HAUL_TRY(Copy(false));
    if (run.status == Status::kFailed && drafter_.has_guessed_wrong()) run = HAUL_TRY(Copy(true));
    period_.End();

    PrintChoices();
    for (const std::string& notice : run.notices) {
      // What ADF would refuse matters only to a factory that may be deployed.
      if (arguments_.factory_folder || !notice.starts_with("warning: ADF ")) PrintWithFlags(notice);
    }
    if (run.status != Status::kSucceeded) {
      PrintWithFlags("haul: " + run.cause);
      return ExitStatus::kFailed;
    }
    PrintResult(fmt::format("Copied {}, in {}.", run.figures, Elapsed(period_.duration)));
    if (arguments_.factory_folder) HAUL_TRY(Emit(*arguments_.factory_folder));
    return ExitStatus::kSucceeded;
  }

  Result<ActivityRun> Copy(bool reads_all_first) {
    HAUL_TRY(drafter_.FindMapping(reads_all_first));
    const Project project = drafter_.ToProject();
    const Launch launch = {.pipeline = HAUL_TRY(project.Find(CopyDraft::kName, ""))};
    ActivityRun run;
    Onlooker onlooker(run);
    Commons commons;
    HAUL_TRY(RunPipeline(project, launch,
                         {.commons = commons,
                          .secrets = secrets_,
                          .cancellation = cancellation_,
                          .state_folder = StateFolder(),
                          .observers = {&onlooker}}));
    if (run.status != Status::kSucceeded) HAUL_TRY(cancellation_.Check());
    return run;
  }

  Result<> Emit(const std::string& folder) const {
    const CopyDraft draft = drafter_.DraftToSave();
    HAUL_TRY(draft.Save(folder));
    for (const std::string& thing : draft.BeyondAdf()) {
      PrintNotice(fmt::format("warning: The factory uses {}, which ADF does not have.", thing));
    }
    PrintResult(fmt::format("Saved as a factory in {}.", folder));
    return {};
  }

  void PrintChoices() {
    for (const auto& [what, flag] : drafter_.TakeChoices()) {
      PrintResult(fmt::format("Chose {} ({}).", what, flag));
    }
  }

  const Cancellation cancellation_ = CancelOnSignals();
  const CopyArguments& arguments_;
  Period period_;
  Secrets secrets_;
  CopyDrafter drafter_{arguments_, secrets_, cancellation_};
};

}  // namespace

ExitStatus CopyCommand(const CopyArguments& arguments) { return Command(arguments).Run(); }

}  // namespace haul
