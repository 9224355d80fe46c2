#include "server/runner.h"

#include <fmt/format.h>

#include <future>
#include <ranges>
#include <thread>

#include "base/text.h"
#include "pipeline/check.h"

namespace haul {
namespace {

std::unexpected<Error> NotNow(std::string message) {
  return Fail({.fault = Fault::kIo, .code = "TooManyRequests", .message = std::move(message)});
}

Error Redacted(Error error, const Secrets& secrets) {
  for (std::string* text : {&error.where, &error.message, &error.remedy})
    *text = secrets.Redact(*text);
  return error;
}

/// Forgets an activity and those that hold it, so that it runs again, as all after it then do.
bool Forget(const std::string& name, const Body& body, EarlierRun& earlier) {
  bool is_here = false;
  for (const Activity& activity : body) {
    bool is_it = EqualsIgnoringCase(activity.name, name);
    for (const Body& inner : activity.bodies) is_it |= Forget(name, inner, earlier);
    if (!is_it) continue;
    is_here = true;
    std::erase_if(earlier.activities, [&](const auto& each) {
      return each.first.ends_with('/' + activity.type + ':' + activity.name);
    });
  }
  return is_here;
}

}  // namespace

/// It comes after the history among a run's observers.
struct Runner::Job final : Observer {
  Job(History& history, const Json& start) : writer(history, start) {}

  void PipelineStarted(const PipelineRun& run) override {
    if (run.parent != nullptr) return;
    // A run that the history lacks could be neither watched nor told from one that never began.
    if (!writer.first_failure()) stop.request_stop();
    begun.set_value(writer.first_failure());
  }

  HistoryWriter writer;
  SharedProject project;
  Launch launch;
  Secrets secrets;
  std::stop_source stop;
  std::promise<Result<>> begun;
};

Runner::Runner(LiveFactory& factory, History& history, Json start,
               std::filesystem::path state_folder)
    : factory_(factory),
      history_(history),
      start_(std::move(start)),
      state_folder_(std::move(state_folder)) {}

Result<std::string> Runner::Start(RunRequest request) {
  auto job = std::make_unique<Job>(history_, start_);
  job->project = HAUL_TRY(factory_.Current());
  Launch& launch = job->launch;
  launch.pipeline = HAUL_TRY(job->project->Find(request.pipeline, ""));
  launch.trigger = request.trigger;
  std::string id = launch.id = request.id.empty() ? NewGuid() : request.id;
  if (!request.reference_id.empty()) HAUL_TRY(Recall(request, launch));
  launch.arguments = Node(std::move(request.arguments), "the parameters");
  for (const Problem& problem :
       CheckPipeline(*job->project, request.pipeline, launch.arguments, Blanks::kStay, job->secrets)
           .problems) {
    if (problem.stops_run()) return Fail(Redacted(problem.error, job->secrets));
  }
  HAUL_TRY(Admit(*job));
  std::future<Result<>> begun = job->begun.get_future();
  try {
    std::thread(&Runner::Work, this, std::move(job)).detach();
  } catch (const std::system_error& error) {
    const std::scoped_lock lock(mutex_);
    active_.erase(id);
    return NotNow(error.what());
  }
  HAUL_TRY(begun.get());
  return id;
}

Result<> Runner::Recall(RunRequest& request, Launch& launch) {
  const History::StoredRun stored = HAUL_TRY(history_.Find(request.reference_id));
  if (stored.start.value("factory", "") != factory_path() ||
      stored.run.value("pipelineName", "") != launch.pipeline->name) {
    return Node().Invalid("referencePipelineRunId names a run of another pipeline");
  }
  request.arguments = HAUL_TRY(stored.ArgumentsUnder(std::move(request.arguments)));
  launch.secret_arguments = stored.SecretArguments();
  if (!request.is_recovery) return {};
  if (IsUnfinished(HAUL_TRY(history_.LastOfGroup(stored)).run)) {
    return Node().Invalid("that run, or a rerun of it, has not ended");
  }
  const std::shared_ptr<EarlierRun> earlier = HAUL_TRY(history_.ToGoOnFrom(stored));
  if (request.start_activity.empty()) {
    if (!request.starts_from_failure) earlier->activities.clear();
  } else if (!Forget(request.start_activity, launch.pipeline->body, *earlier)) {
    return Node().Invalid("there is no activity " + Quote(request.start_activity));
  }
  launch.earlier = earlier;
  return {};
}

Result<> Runner::Admit(Job& job) {
  const std::scoped_lock lock(mutex_);
  if (is_draining_) return NotNow("the server is stopping");
  if (active_.size() >= kMostRuns)
    return NotNow(Count(kMostRuns, "run") + " are queued or in progress");
  const std::string group = job.launch.earlier ? job.launch.earlier->group_id : job.launch.id;
  if (std::ranges::contains(active_ | std::views::values, group, &Active::group_id)) {
    return Node().Invalid("that run, or a rerun of it, has not ended");
  }
  active_[job.launch.id] = {.stop = job.stop, .group_id = group};
  return {};
}

void Runner::Work(std::unique_ptr<Job> job) {
  const Result<PipelineRun> run = RunPipeline(*job->project, job->launch,
                                              {.commons = commons_,
                                               .secrets = job->secrets,
                                               .cancellation = Cancellation(job->stop.get_token()),
                                               .state_folder = state_folder_,
                                               .observers = {&job->writer, job.get(), &meter_}});
  if (!run) job->begun.set_value(Fail(Redacted(run.error(), job->secrets)));
  const std::string id = job->launch.id;
  job.reset();
  const std::scoped_lock lock(mutex_);
  active_.erase(id);
  has_ended_one_ = true;
  ended_.notify_all();
}

bool Runner::Cancel(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto found = active_.find(id);
  if (found != active_.end()) found->second.stop.request_stop();
  return found != active_.end();
}

bool Runner::IsCancelling(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = active_.find(id);
  return found != active_.end() && found->second.stop.stop_requested();
}

bool Runner::IsRunning(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  return active_.contains(id);
}

std::size_t Runner::size() const {
  const std::scoped_lock lock(mutex_);
  return active_.size();
}

void Runner::AwaitAnEnd(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  ended_.wait_for(lock, patience, [this] { return std::exchange(has_ended_one_, false); });
}

void Runner::Drain() {
  std::unique_lock lock(mutex_);
  is_draining_ = true;
  ended_.wait(lock, [this] { return active_.empty(); });
}

}  // namespace haul
