#include "spark/spark.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <condition_variable>
#include <map>
#include <mutex>
#include <ranges>
#include <thread>

#include "base/text.h"
#include "expr/content.h"
#include "net/gate.h"
#include "spark/glue_process.h"

namespace haul {
namespace {

constexpr auto kPollingPause = std::chrono::milliseconds(50);
constexpr auto kTimeToStop = std::chrono::seconds(15);

/// Only two kinds of master can be seen to be this machine.
Result<> CheckMaster(std::string_view master, bool is_live) {
  if (master == "local" || master.starts_with("local[")) return {};
  if (!Consume(master, "spark://")) return CheckGate(std::string(master), is_live);
  for (const auto each : std::views::split(master, ',')) {
    const std::string_view address(each);
    HAUL_TRY(CheckGate(std::string(address.substr(0, address.rfind(':'))), is_live));
  }
  return {};
}

class Spark final : public Cluster {
 public:
  Spark(SparkSettings settings, std::unique_ptr<GlueProcess> glue)
      : settings_(std::move(settings)), glue_(std::move(glue)) {
    glue_->Send({{"master", settings_.master},
                 {"name", settings_.name},
                 {"isLive", settings_.is_live},
                 {"command", settings_.task_command}});
  }

  Spark(const Spark&) = delete;
  Spark& operator=(const Spark&) = delete;

  ~Spark() override {
    glue_->CloseInput();
    std::unique_lock lock(mutex_);
    if (is_up_) changed_.wait_for(lock, kTimeToStop, [this] { return has_ended_; });
    glue_->CloseOutput();
  }

  [[nodiscard]] std::int64_t task_bytes() const override { return settings_.task_bytes; }

  Result<> Run(const ClusterJob& job, const Cancellation& cancellation,
               const TakeAnswer& take) override {
    const std::string id = NewGuid();
    std::unique_lock lock(mutex_);
    HAUL_TRY(Await(lock, cancellation, [this] { return is_up_; }));
    const Running& running = jobs_[id];
    lock.unlock();
    Json message = {{"run", id}, {"name", job.name}, {"common", EncodeBase64(job.common)}};
    for (const std::string& task : job.tasks) message["tasks"].push_back(EncodeBase64(task));
    glue_->Send(message);
    Result<> taken;
    for (std::size_t task = 0; taken && task < job.tasks.size(); ++task) {
      taken = AnswerTo(task, running, cancellation).and_then(std::bind_front(take, task));
    }
    if (!taken) glue_->Send({{"cancel", id}});
    lock.lock();
    jobs_.erase(id);
    return taken;
  }

 private:
  struct Running {
    std::map<std::size_t, std::string> answers;  // The first to come for each task.
    std::optional<std::string> failure;
  };

  void Listen() {
    while (const std::optional<Json> message = glue_->Receive()) {
      const std::scoped_lock lock(mutex_);
      Note(*message);
      changed_.notify_all();
    }
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
    changed_.notify_all();
  }

  void Note(const Json& message) {
    is_up_ |= message.contains("up");
    last_words_ = message.value("fatal", last_words_);
    const auto job = jobs_.find(message.value("job", ""));
    if (job == jobs_.end()) return;
    if (message.contains("answer")) job->second.answers.emplace(message["task"], message["answer"]);
    if (message.contains("failure")) job->second.failure = message["failure"];
  }

  Result<> Await(std::unique_lock<std::mutex>& lock, const Cancellation& cancellation,
                 const std::function<bool()>& is_due) {
    while (!is_due()) {
      HAUL_TRY(cancellation.Check());
      if (has_ended_) return Failure("SparkUnavailable", last_words_);
      changed_.wait_for(lock, kPollingPause);
    }
    return cancellation.Check();
  }

  Result<std::string> AnswerTo(std::size_t task, const Running& job,
                               const Cancellation& cancellation) {
    std::unique_lock lock(mutex_);
    HAUL_TRY(Await(lock, cancellation, [&] { return job.answers.contains(task) || job.failure; }));
    const auto answer = job.answers.find(task);
    if (answer == job.answers.end()) return Failure("SparkJobFailed", job.failure.value_or(""));
    return DecodeBase64(answer->second).value_or("");
  }

  [[nodiscard]] std::unexpected<Error> Failure(std::string code, std::string message) const {
    if (message.ends_with('.')) message.pop_back();
    return Fail({.fault = Fault::kIo,
                 .code = std::move(code),
                 .where = "Spark",
                 .message = std::move(message),
                 .remedy = fmt::format("Its log is {}.", settings_.log_file.string())});
  }

  const SparkSettings settings_;
  const std::unique_ptr<GlueProcess> glue_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_up_ = false;
  bool has_ended_ = false;
  std::string last_words_ = "its driver has ended";
  std::map<std::string, Running> jobs_;
  std::jthread listener_{[this] { Listen(); }};  // Last, so that it ends first.
};

}  // namespace

Result<std::unique_ptr<Cluster>> StartSpark(const SparkSettings& settings) {
  if (Result<> allowed = CheckMaster(settings.master, settings.is_live); !allowed) {
    allowed.error().remedy = "Pass --live to reach it, or try --spark 'local[*]'.";
    return Fail(allowed.error().Within("--spark"));
  }
  return std::make_unique<Spark>(settings, HAUL_TRY(GlueProcess::Start(settings.log_file)));
}

}  // namespace haul
