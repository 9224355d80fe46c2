#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "base/worker_pool.h"

namespace haul {

/// What a job yields each time it runs.
template <typename Part>
struct Step {
  Part part;
  std::int64_t bytes = 0;  ///< Memory that the part holds.
  bool last = true;
};

/// Runs numbered jobs in parallel, and hands their parts to one consumer in order.
///
///     job 0   [part][part][part]            workers, a step at a time
///     job 1     [part][part]..parked..[part]
///     job 2                 [part][part]
///     Next()     0     0     0  1  1    1  2  2     the caller's thread, which may block on I/O
///
/// No worker waits: a job that may not go on is parked between two steps. Parts that wait for the
/// consumer are charged to the pool's budget, but the oldest job can always take one more step.
template <typename Part>
class OrderedStream {
 public:
  using Job = std::move_only_function<Step<Part>()>;

  /// `make_job` must be quick: it is called under the stream's lock.
  OrderedStream(WorkerPool& pool, std::size_t jobs, std::size_t most_at_once,
                std::function<Job(std::size_t)> make_job)
      : pool_(pool),
        jobs_(jobs),
        most_at_once_(std::min(most_at_once, pool.size())),
        make_job_(std::move(make_job)) {}

  OrderedStream(const OrderedStream&) = delete;
  OrderedStream& operator=(const OrderedStream&) = delete;

  /// Waits for the steps that are running, and drops the rest.
  ~OrderedStream() {
    std::unique_lock lock(mutex_);
    closing_ = true;
    changed_.wait(lock, [this] { return running_ == 0; });
    for (Slot& slot : slots_) DropParts(slot);
  }

  /// The next part, or nothing once every job has ended.
  std::optional<Part> Next() {
    std::unique_lock lock(mutex_);
    if (!slots_.empty() && slots_.front().ended && slots_.front().parts.empty()) slots_.pop_front();
    if (slots_.empty() && started_ == jobs_) return std::nullopt;
    Schedule();
    Slot& oldest = slots_.front();
    changed_.wait(lock, [&] { return !oldest.parts.empty(); });
    Step<Part> step = std::move(oldest.parts.front());
    oldest.parts.pop_front();
    pool_.Refund(step.bytes);
    Schedule();
    return std::move(step.part);
  }

  /// Replaces the job whose part Next() last returned, and drops its other parts.
  void Redo(Job job) {
    std::unique_lock lock(mutex_);
    Slot& oldest = slots_.front();
    oldest.held = true;
    changed_.wait(lock, [&] { return !oldest.running; });
    DropParts(oldest);
    if (oldest.ended) ++unfinished_;
    oldest = Slot{.job = std::move(job)};
  }

 private:
  static constexpr std::size_t kSlotsPerWorker = 64;

  struct Slot {
    Job job;
    std::deque<Step<Part>> parts;
    bool running = false;
    bool ended = false;
    bool held = false;
  };

  void Schedule() {
    if (closing_) return;
    for (Slot& slot : slots_) {
      if (slot.running || slot.ended || slot.held) continue;
      if (pool_.HasBudget() || (&slot == &slots_.front() && slot.parts.empty())) Run(slot);
    }
    while (started_ < jobs_ && (slots_.empty() || HasRoomForJob())) {
      ++unfinished_;
      Run(slots_.emplace_back(Slot{.job = make_job_(started_++)}));
    }
  }

  [[nodiscard]] bool HasRoomForJob() const {
    return unfinished_ < most_at_once_ && slots_.size() < kSlotsPerWorker * most_at_once_ &&
           pool_.HasBudget();
  }

  void Run(Slot& slot) {
    slot.running = true;
    ++running_;
    pool_.Submit([this, &slot] {
      // A job stays on its thread, where its buffers are in cache, for as long as it may go on.
      while (TakeStep(slot)) {
      }
    });
  }

  bool TakeStep(Slot& slot) {
    Step<Part> step = slot.job();
    if (step.last) slot.job = nullptr;
    const std::scoped_lock lock(mutex_);
    pool_.Charge(step.bytes);
    slot.ended = step.last;
    slot.parts.push_back(std::move(step));
    const bool goes_on = !slot.ended && !slot.held && !closing_ && pool_.HasBudget();
    if (!goes_on) {
      slot.running = false;
      --running_;
      if (slot.ended) --unfinished_;
      Schedule();
    }
    if (&slot == &slots_.front() || closing_) changed_.notify_one();
    return goes_on;
  }

  void DropParts(Slot& slot) {
    for (const Step<Part>& step : slot.parts) pool_.Refund(step.bytes);
    slot.parts.clear();
  }

  WorkerPool& pool_;
  const std::size_t jobs_;
  const std::size_t most_at_once_;
  const std::function<Job(std::size_t)> make_job_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Slot> slots_;
  std::size_t started_ = 0;
  std::size_t unfinished_ = 0;
  std::size_t running_ = 0;
  bool closing_ = false;
};

}  // namespace haul
